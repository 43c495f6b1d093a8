//! `train --watch`: it orders episodes from the run one by one, and plays each at the chosen speed.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::controls::Controls;
use super::layout::Curve;
use super::table::{self, Focus};
use crate::base::error::{ErrorKind, Result};
use crate::base::number;
use crate::env::grid::{LEFT, RIGHT};
use crate::eval::frame::{Frame, Moment};
use crate::lab::train::watch::{Exchange, Order, Sight, Watch};
use crate::report::train::Progress;
use crate::tui::buffer::Look;
use crate::tui::input::Input;
use crate::tui::rect::Rect;
use crate::tui::screen::{Page, Screen};

const STEP_SPEEDS: &[u64] = &[1, 3, 10, 30, 100, 300, 1000, 10_000, 100_000];
/// A small maze's values spread in some tens of seconds.
const FIRST_SPEED: u64 = 100;
/// At higher speeds, the screen passes over some episodes.
const FASTEST_COMPLETE: u64 = 100;
/// Nobody could read the updates at a higher speed.
const FASTEST_SPELLED: u64 = 10;
const EPISODE_SPEEDS: &[u64] = &[1, 10, 100, 1000];
/// At full speed drawing may share its core with training, so it waits this many times as long as it took.
const PATIENCE: u32 = 30;
const LONGEST_UNDRAWN: Duration = Duration::from_millis(500);
const LAST_FRAME: Duration = Duration::from_millis(700);
const TICK: Duration = Duration::from_millis(50);

/// Why the person ended the run.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ending {
    Quit,
    Interrupted,
}

#[derive(Clone, Copy, PartialEq)]
enum Request {
    Step,
    Back,
    Episode,
}

pub(crate) struct Watcher<'a> {
    screen: Screen,
    watch: &'a Watch,
    controls: Controls,
    sight: Option<Sight>,
    seen_since: Instant,
    /// What the keys have asked for, and is not yet done.
    requests: VecDeque<Request>,
    focus: Focus,
    /// Whether all that the run trained has been shown.
    is_at_end: bool,
    is_saved: bool,
    next_drawing: Instant,
    pub ending: Option<Ending>,
}

impl<'a> Watcher<'a> {
    pub fn new(watch: &'a Watch) -> Result<Self> {
        Ok(Self {
            screen: Screen::take()?,
            watch,
            controls: Controls::new(STEP_SPEEDS, "step", Some(FIRST_SPEED)),
            sight: None,
            seen_since: Instant::now(),
            requests: VecDeque::new(),
            focus: Focus::default(),
            is_at_end: false,
            is_saved: false,
            next_drawing: Instant::now(),
            ending: None,
        })
    }

    /// Takes the keys, plays on and draws. A terminal that fails has gone, which stops the run but
    /// must not lose it.
    pub fn tick(&mut self) {
        self.tick_after(Duration::ZERO);
    }

    /// Keeps the screen up after the run, until the person leaves or it `is_signalled`.
    pub fn stay(&mut self, is_signalled: &dyn Fn() -> bool) {
        self.is_saved = true;
        while self.ending.is_none() && !is_signalled() {
            self.tick_after(TICK);
        }
    }

    fn tick_after(&mut self, wait: Duration) {
        if self.ending.is_none()
            && let Err(error) = self.update(wait)
        {
            let is_interrupted = error.kind() == ErrorKind::Interrupted;
            self.ending = Some(if is_interrupted { Ending::Interrupted } else { Ending::Quit });
        }
    }

    fn update(&mut self, mut wait: Duration) -> Result<()> {
        if self.sight.is_none() {
            self.sight = self.watch.exchange().sight.take();
            if let Some(Sight::Demonstration(_)) = self.sight {
                self.controls = Controls::new(EPISODE_SPEEDS, "episode", None);
            }
        }
        while let Some(input) = self.screen.input(wait)? {
            self.take(input);
            self.next_drawing = Instant::now();
            wait = Duration::ZERO;
        }
        let started = Instant::now();
        let is_free = self.controls.rate().is_none() && !self.is_saved;
        let is_due = !is_free || started >= self.next_drawing;
        let mut exchange = self.watch.exchange();
        match self.sight {
            _ if self.is_at_end && self.requests.is_empty() => {}
            Some(Sight::Table(_)) => self.play_table(&mut exchange, is_due),
            Some(Sight::Demonstration(_)) => self.play_demonstration(&mut exchange, is_due),
            None => {}
        }
        let has_order = exchange.order != Order::Wait;
        let told =
            (exchange.title.clone(), exchange.progress.clone(), exchange.curve.points.clone());
        drop(exchange);
        if has_order {
            self.watch.wake();
        }
        if is_due && let (title, Some(progress), curve) = told {
            self.draw(&title, &progress, &curve)?;
            self.next_drawing = Instant::now() + LONGEST_UNDRAWN.min(PATIENCE * started.elapsed());
        }
        Ok(())
    }

    fn take(&mut self, input: Input) {
        let has_table = matches!(self.sight, Some(Sight::Table(_)));
        let request = match input {
            Input::Escape | Input::Letter('q') => return self.ending = Some(Ending::Quit),
            Input::Tab => return self.focus.update += 1,
            Input::Letter('l') => return self.focus.layer += 1,
            Input::Arrow(RIGHT) if has_table => Request::Step,
            Input::Arrow(LEFT) if has_table => Request::Back,
            Input::Letter('e') => Request::Episode,
            _ => {
                self.controls.take(input);
                // A pause should have an update to show.
                let is_before_step =
                    matches!(&self.sight, Some(Sight::Table(shown)) if shown.at() == 0);
                let is_pause = input == Input::Letter(' ') && self.controls.is_paused;
                if !(is_pause && is_before_step && self.requests.is_empty()) {
                    return;
                }
                Request::Step
            }
        };
        self.controls.is_paused = true;
        self.requests.push_back(request);
    }

    fn play_table(&mut self, exchange: &mut Exchange, is_drawing: bool) {
        let is_free = self.controls.rate().is_none() && self.requests.is_empty();
        exchange.wants_sight = is_free && is_drawing;
        if is_free {
            exchange.order = Order::FullSpeed;
        } else if exchange.order == Order::FullSpeed {
            exchange.order = Order::Wait;
        } else if self.controls.is_paused && exchange.order != Order::Wait {
            exchange.order = Order::Episode { after: 0 };
        }
        loop {
            let Some(Sight::Table(shown)) = &mut self.sight else { return };
            let left = shown.step_count() - shown.at();
            let due = if is_free { u64::MAX } else { self.controls.due() };
            let step = match self.requests.front() {
                Some(Request::Back) => shown.at().saturating_sub(1),
                Some(Request::Step) if left > 0 => shown.at() + 1,
                Some(Request::Episode) if left > 0 => shown.step_count(),
                None if due == 0 => return,
                None if left > 0 => shown.at() + due.min(left as u64) as usize,
                _ => {
                    let steps = shown.step_count();
                    if self.take_next(exchange, steps) {
                        continue;
                    }
                    return;
                }
            };
            if self.requests.pop_front().is_none() && !is_free {
                self.controls.spend((step - shown.at()) as u64);
            }
            shown.go_to(step);
            self.focus.update = 0;
            // The end of an episode is drawn before the next begins.
            if self.requests.is_empty() && !is_free && step == shown.step_count() {
                if exchange.is_idle() && exchange.sight.is_none() && self.controls.due() > 0 {
                    self.order_recording(exchange, step);
                }
                return;
            }
        }
    }

    /// The next episode to show is taken to be as long as the last, of so many `steps`.
    fn order_recording(&mut self, exchange: &mut Exchange, steps: usize) {
        let may_pass_over = self.controls.rate() > Some(FASTEST_COMPLETE);
        let spare = self.controls.due().saturating_sub(steps as u64);
        self.order(exchange, if may_pass_over { spare } else { 0 });
    }

    fn order(&mut self, exchange: &mut Exchange, after: u64) {
        exchange.order = Order::Episode { after };
        self.controls.spend(after);
    }

    /// Takes the recording that follows the one shown, which has so many `steps`; or else orders it.
    fn take_next(&mut self, exchange: &mut Exchange, steps: usize) -> bool {
        if let Some(sight) = exchange.sight.take() {
            // No step of such an episode can be shown, so a request would run on for ever.
            if matches!(&sight, Sight::Table(next) if next.step_count() == 0 && next.steps_left_out > 0)
            {
                self.requests.pop_front();
            }
            self.sight = Some(sight);
            return true;
        }
        if self.is_at_end {
            self.requests.pop_front();
            return !self.requests.is_empty();
        }
        if let Some(last) = exchange.last_sight.take() {
            self.is_at_end = true;
            // The last episode has the same values to show, and its updates too.
            let is_shown = matches!((&self.sight, &last), (Some(Sight::Table(shown)), Sight::Table(last))
                if shown.rates.done.steps + shown.step_count() as u64 == last.rates.done.steps);
            if !is_shown {
                self.sight = Some(last);
            }
        } else if exchange.is_idle() {
            self.order_recording(exchange, steps);
        }
        false
    }

    fn play_demonstration(&mut self, exchange: &mut Exchange, is_drawing: bool) {
        if let Some(last) = exchange.last_sight.take() {
            self.is_at_end = true;
            self.sight = Some(last);
        }
        if self.is_at_end {
            return self.requests.clear();
        }
        if self.controls.rate().is_none() {
            exchange.order = Order::FullSpeed;
        } else if exchange.order == Order::FullSpeed {
            exchange.order = Order::Wait;
        } else if exchange.is_idle() && self.requests.pop_front().is_some() {
            self.order(exchange, 0);
        } else if let Some(after) =
            self.controls.due().checked_sub(1).filter(|_| exchange.is_idle())
        {
            self.order(exchange, after);
            self.controls.spend(1);
        }
        let is_over = matches!(&self.sight, Some(Sight::Demonstration(frame)) if matches!(frame.moment, Moment::Over(_)));
        if is_drawing
            && !self.controls.is_paused
            && !(is_over && self.seen_since.elapsed() < LAST_FRAME)
        {
            exchange.wants_sight = true;
            if let Some(sight) = exchange.sight.take() {
                self.sight = Some(sight);
                self.seen_since = Instant::now();
            }
        }
    }

    fn status(&self, progress: &Progress) -> String {
        let doing = match (self.is_at_end, self.is_saved) {
            (true, true) => "finished".to_owned(),
            (true, false) => "saving".to_owned(),
            (false, _) => self.controls.status(),
        };
        let standing = match &self.sight {
            Some(Sight::Table(shown)) if shown.step_count() > 0 => format!(
                "episode {}  step {}  return {}",
                number::count(shown.rates.done.episodes + 1),
                number::count(shown.at() as u64),
                number::short(shown.env().total_reward())
            ),
            _ => progress.to_string(),
        };
        format!("{:.0}%  {standing}   {doing}", 100.0 * progress.share_done)
    }

    fn keys(&self) -> Vec<(&'static str, &'static str)> {
        let mut keys = Vec::new();
        let has_steps = match &self.sight {
            Some(Sight::Table(shown)) => !self.is_at_end || shown.step_count() > 0,
            _ => false,
        };
        if !self.is_at_end {
            keys.push(("space", if self.controls.is_paused { "go on" } else { "pause" }));
        }
        if has_steps {
            keys.push(("←→", "step"));
        }
        if !self.is_at_end {
            keys.extend([("e", "episode"), ("↑↓", "speed"), ("f", "full speed")]);
        }
        keys.push(("q", if self.is_saved { "quit" } else { "stop and save" }));
        keys
    }

    fn draw(&mut self, title: &str, progress: &Progress, points: &[(f64, f64)]) -> Result<()> {
        let measure = match progress.scores.last() {
            Some((opponent, _)) => format!("score against {opponent}"),
            None if progress.is_game => "score".to_owned(),
            None => "return by episodes".to_owned(),
        };
        let status = self.status(progress);
        let keys = self.keys();
        let is_slow = self.controls.rate().is_some_and(|rate| rate <= FASTEST_SPELLED);
        let remark = (!is_slow && !self.is_at_end)
            .then_some("Pause or slow down to see each update spelled out");
        self.screen.draw(|page| match &self.sight {
            Some(Sight::Table(shown)) => {
                let body = page.frame(&format!("Training: {title}"), &status, &keys);
                // The run is an episode ahead of what is being played.
                let is_over = shown.at() == shown.step_count() && shown.step_count() > 0;
                let episodes = (shown.rates.done.episodes + u64::from(is_over)) as f64;
                let points = &points[..points.partition_point(|point| point.0 <= episodes)];
                table::draw(
                    page,
                    body,
                    shown,
                    self.focus,
                    Curve { title: &measure, points },
                    remark,
                );
            }
            Some(Sight::Demonstration(frame)) => {
                let body = page.frame(
                    &format!("Training: {title}, and the policy so far"),
                    &status,
                    &keys,
                );
                draw_demonstration(page, body, frame, &Curve { title: &measure, points });
            }
            None => {}
        })
    }
}

fn draw_demonstration(page: &mut Page, body: Rect, frame: &Frame, curve: &Curve<'_>) {
    let board = frame.board.cropped(usize::from(body.width) * 3 / 5, usize::from(body.height - 2));
    let left = body.width - (board.width() as u16).max(26).min(body.width);
    if frame.seats.is_none() {
        let (step, total) = (number::count(frame.step), number::short(frame.total_reward));
        page.line(left, body.y + 1, &format!("step {step}  return {total}"), Look::PLAIN);
    }
    page.paint(&board, Rect { x: left, y: body.y + 2, height: body.height - 2, ..body });
    curve.draw(page, Rect::new(0, body.y + 1, left.saturating_sub(2), body.height - 1));
}
