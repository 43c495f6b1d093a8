//! An episode that can be paused, stepped through, and searched for mistakes.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::input::Input;
use super::screen::{IDLE, Screen};
use crate::base::error::Result;
use crate::env::grid::{DOWN, LEFT, RIGHT, UP};
use crate::eval::agent_thread::thread_failed;
use crate::eval::frame::{Frame, Moment};
use crate::lab::replay::Replay;

/// Older frames are dropped beyond this many characters of board: about 200 MB.
const MAX_KEPT_CELLS: usize = 1 << 24;
const LARGEST_BOARD: (usize, usize) = (240, 70);
const REDRAW: Duration = Duration::from_millis(40);

const KEYS: &[(&str, &str)] = &[
    ("space", "pause"),
    ("←→", "step"),
    ("↑↓", "speed"),
    ("m", "next mistake"),
    ("Home", "start"),
    ("End", "end"),
    ("q", "quit"),
];

/// How long a frame stays. Unless `step` is given: slow enough to follow a route of eight moves,
/// and soon fast enough to sit through a thousand.
pub(crate) fn pause(frame: &Frame, step: Option<Duration>) -> Duration {
    let usual =
        if frame.seats.is_some() { 700 } else { 500u64.saturating_sub(10 * frame.step).max(100) };
    step.or(frame.board.step_time()).unwrap_or(Duration::from_millis(usual))
        / if frame.moment == Moment::Moving { 10 } else { 1 }
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Playing,
    Paused,
    /// Going forward at once, up to the next of these.
    ToStep,
    ToMistake,
    ToEnd,
}

struct Viewer {
    source: Receiver<Result<Frame>>,
    frames: VecDeque<Frame>,
    at: usize,
    mode: Mode,
    /// In doublings.
    speed: i32,
    shown_since: Instant,
    remark: &'static str,
}

/// Gives the frame that was on the screen at the end.
pub(crate) fn show(
    replay: Replay,
    step: Option<Duration>,
    from_mistake: bool,
) -> Result<Option<Frame>> {
    let title = format!("Episode {}: {}", replay.episode, replay.heading());
    let (sender, source) = mpsc::sync_channel(64);
    // The agent thinks on a thread of its own, which ends when nobody takes its frames.
    std::thread::spawn(move || {
        let send = |frame: &Frame| {
            let board = frame.board.cropped(LARGEST_BOARD.0, LARGEST_BOARD.1);
            sender
                .send(Ok(Frame { board, ..frame.clone() }))
                .map_or(ControlFlow::Break(()), ControlFlow::Continue)
        };
        replay.play(send).or_else(|error| sender.send(Err(error)).map_err(drop))
    });
    let mut screen = Screen::take()?;
    let mode = if from_mistake { Mode::ToMistake } else { Mode::Playing };
    let mut viewer = Viewer {
        source,
        frames: VecDeque::new(),
        at: 0,
        mode,
        speed: 0,
        shown_since: Instant::now(),
        remark: "",
    };
    loop {
        let wait = viewer.advance(step)?;
        screen.draw(|page| {
            let body = page.frame(&title, &viewer.status(), KEYS);
            if let Some(frame) = viewer.frames.get(viewer.at) {
                page.paint(&frame.picture(body.width.into(), body.height.into()), body);
            }
        })?;
        match screen.input(wait)? {
            Some(Input::Escape | Input::Letter('q')) => return Ok(viewer.frames.remove(viewer.at)),
            Some(input) => viewer.take(input),
            None => {}
        }
    }
}

impl Viewer {
    fn is_at_end(&self) -> bool {
        self.frames.get(self.at).is_some_and(|frame| matches!(frame.moment, Moment::Over(_)))
    }

    /// Moves on as far as the mode and the agent allow, and says how long to wait for a key.
    fn advance(&mut self, step: Option<Duration>) -> Result<Duration> {
        let started = Instant::now();
        while !self.is_at_end() && (self.mode != Mode::Paused || self.frames.is_empty()) {
            let due = self
                .frames
                .get(self.at)
                .filter(|_| self.mode == Mode::Playing)
                .map(|frame| pause(frame, step).div_f64(2f64.powi(self.speed)));
            if let Some(left) = due.and_then(|due| due.checked_sub(self.shown_since.elapsed())) {
                return Ok(left);
            }
            if started.elapsed() > REDRAW || !self.next_frame()? {
                return Ok(Duration::ZERO);
            }
            let frame = &self.frames[self.at];
            let has_arrived = self.mode == Mode::ToStep
                || self.mode == Mode::ToMistake && frame.mistake().is_some();
            if has_arrived && frame.moment != Moment::Moving {
                self.mode = Mode::Paused;
            }
        }
        if self.mode == Mode::ToMistake {
            let is_known = self
                .frames
                .iter()
                .any(|frame| frame.chosen().is_some_and(|action| action.optimal.is_some()));
            self.remark = if is_known {
                "no mistake was found from there on"
            } else {
                "the optimal values are not known here"
            };
        }
        self.mode = Mode::Paused;
        Ok(IDLE)
    }

    /// False if the agent is still thinking.
    fn next_frame(&mut self) -> Result<bool> {
        if self.at + 1 >= self.frames.len() {
            let frame = match self.source.recv_timeout(REDRAW) {
                Ok(frame) => frame?,
                Err(RecvTimeoutError::Timeout) => return Ok(false),
                Err(RecvTimeoutError::Disconnected) => return Err(thread_failed()),
            };
            if self.frames.len() * (frame.board.cells.len() + 10 * frame.actions.len() + 40)
                > MAX_KEPT_CELLS
            {
                self.frames.pop_front();
            }
            self.frames.push_back(frame);
        }
        (self.at, self.shown_since) = ((self.at + 1).min(self.frames.len() - 1), Instant::now());
        Ok(true)
    }

    fn take(&mut self, input: Input) {
        self.remark = "";
        match input {
            Input::Letter(' ') if self.is_at_end() => {
                (self.at, self.mode, self.shown_since) = (0, Mode::Playing, Instant::now())
            }
            Input::Letter(' ') => {
                self.mode = if self.mode == Mode::Paused { Mode::Playing } else { Mode::Paused }
            }
            Input::Arrow(RIGHT) => self.mode = Mode::ToStep,
            Input::Arrow(LEFT) => {
                self.at =
                    (0..self.at).rfind(|&at| self.frames[at].moment != Moment::Moving).unwrap_or(0);
                self.mode = Mode::Paused;
            }
            Input::Arrow(UP) | Input::Letter('+' | '=') => self.speed = (self.speed + 1).min(7),
            Input::Arrow(DOWN) | Input::Letter('-') => self.speed = (self.speed - 1).max(-3),
            Input::Letter('m') if self.is_at_end() => {
                let is_first = self.frames[0].mistake().is_some();
                (self.at, self.mode) = (0, if is_first { Mode::Paused } else { Mode::ToMistake });
            }
            Input::Letter('m') => self.mode = Mode::ToMistake,
            Input::Home => (self.at, self.mode) = (0, Mode::Paused),
            Input::End => self.mode = Mode::ToEnd,
            _ => {}
        }
    }

    fn status(&self) -> String {
        let doing = match self.mode {
            _ if self.is_at_end() => "the end",
            Mode::Playing => "playing",
            Mode::Paused => "paused",
            Mode::ToStep | Mode::ToMistake | Mode::ToEnd => "going on",
        };
        let speed = if self.speed < 0 {
            format!("1/{}", 1 << -self.speed)
        } else {
            (1 << self.speed).to_string()
        };
        format!("{doing}   speed {speed}   {}", self.remark)
    }
}
