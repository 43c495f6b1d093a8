//! Training as it happens: the curve, beside the policy so far playing an episode of its own.

use std::time::{Duration, Instant};

use super::buffer::Look;
use super::chart;
use super::input::Input;
use super::rect::Rect;
use super::screen::Screen;
use crate::base::error::{ErrorKind, Result};
use crate::base::number;
use crate::eval::frame::{Frame, Moment};
use crate::report::train::Progress;

/// Beyond this many points, every other one is dropped.
const MAX_POINTS: usize = 400;
/// Drawing may share its core with training, so it waits this many times as long as it took.
const PATIENCE: u32 = 30;
const LAST_FRAME: Duration = Duration::from_millis(700);

/// Why the person ended the run.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ending {
    Quit,
    Interrupted,
}

pub(crate) struct Watcher {
    screen: Screen,
    points: Vec<(f64, f64)>,
    /// The episodes between points.
    spacing: f64,
    frame: Option<(Frame, Instant)>,
    next_drawing: Instant,
    pub ending: Option<Ending>,
}

impl Watcher {
    pub fn new() -> Result<Self> {
        Ok(Self {
            screen: Screen::take()?,
            points: Vec::new(),
            spacing: 0.0,
            frame: None,
            next_drawing: Instant::now(),
            ending: None,
        })
    }

    /// A terminal that fails has gone, which stops the run but must not lose it.
    pub fn show(&mut self, progress: &Progress, next_frame: &dyn Fn() -> Option<Frame>) {
        if self.update(progress, next_frame).is_err() {
            self.ending = Some(Ending::Quit);
        }
    }

    fn update(
        &mut self,
        progress: &Progress,
        next_frame: &dyn Fn() -> Option<Frame>,
    ) -> Result<()> {
        let started = Instant::now();
        match self.screen.input(Duration::ZERO) {
            Ok(Some(Input::Escape | Input::Letter('q'))) => self.ending = Some(Ending::Quit),
            Err(error) if error.kind() == ErrorKind::Interrupted => {
                self.ending = Some(Ending::Interrupted)
            }
            other => drop(other?),
        }
        let measure = self.record(progress);
        if started < self.next_drawing {
            return Ok(());
        }
        let stays = |(frame, since): &(Frame, Instant)| {
            matches!(frame.moment, Moment::Over(_)) && since.elapsed() < LAST_FRAME
        };
        if !self.frame.as_ref().is_some_and(stays)
            && let Some(frame) = next_frame()
        {
            self.frame = Some((frame, started));
        }
        let points = &self.points;
        let frame = self.frame.as_ref().map(|shown| &shown.0);
        self.screen.draw(|page| {
            let status = format!("{:.0}%  {progress}", 100.0 * progress.share_done);
            let body = page.frame(
                &format!("Training: {measure}, and the policy so far"),
                &status,
                &[("q", "stop and save")],
            );
            let Some(frame) = frame else { return };
            let board =
                frame.board.cropped(usize::from(body.width) * 6 / 11, usize::from(body.height - 2));
            let left = body.width - (board.width() as u16).max(26).min(body.width);
            if frame.seats.is_none() {
                page.line(
                    left,
                    body.y + 1,
                    &format!(
                        "step {}  return {}",
                        number::count(frame.step),
                        number::short(frame.total_reward)
                    ),
                    Look::PLAIN,
                );
            }
            page.paint(&board, Rect { x: left, y: body.y + 2, height: body.height - 2, ..body });
            let area = Rect::new(0, body.y + 1, left.saturating_sub(2), body.height - 1);
            let look = Look { weight: None, ..page.theme.accent() };
            chart::draw(&mut page.buffer, area, points, look);
        })?;
        self.next_drawing = started + PATIENCE * started.elapsed();
        Ok(())
    }

    /// Adds a point if one is due, and says what the points measure.
    fn record(&mut self, progress: &Progress) -> String {
        let (measure, height) = match progress.scores.last() {
            Some((opponent, score)) => (format!("score against {opponent}"), *score),
            None if progress.is_game => ("score".to_owned(), f64::NAN),
            None => ("return by episodes".to_owned(), progress.recent_return),
        };
        let episodes = progress.episodes as f64;
        if height.is_finite()
            && progress.episodes > 0
            && self.points.last().is_none_or(|last| episodes > last.0 + self.spacing)
        {
            self.points.push((episodes, height));
        }
        if self.points.len() > MAX_POINTS {
            self.points = self.points.iter().copied().step_by(2).collect();
            self.spacing = episodes / MAX_POINTS as f64;
        }
        measure
    }
}
