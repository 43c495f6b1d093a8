//! `solve --watch`: dynamic programming, sweep by sweep.

use std::time::{Duration, Instant};

use super::bars::Bars;
use super::controls::Controls;
use super::heat::{self, Heat};
use super::layout::{Curve, Values, View};
use crate::base::canvas::{Canvas, window};
use crate::base::error::Result;
use crate::base::number;
use crate::env::grid::RIGHT;
use crate::env::state_grid::Square;
use crate::lab::solve_stepwise::Solving;
use crate::policy::atlas::Place;
use crate::report::spelling;
use crate::search::stepwise::Event;
use crate::tui::input::Input;
use crate::tui::rect::Rect;
use crate::tui::screen::{IDLE, Page, Screen};
use crate::tui::theme::Theme;

const SPEEDS: &[u64] = &[1, 3, 10, 30, 100, 1000];
const FIRST_SPEED: u64 = 3;
const TICK: Duration = Duration::from_millis(40);
/// At this many points of the curve, every other one is dropped.
const MAX_POINTS: usize = 512;

struct Viewer {
    solving: Solving,
    controls: Controls,
    /// Whether to go on at once until the policy is improved.
    is_going_to_improvement: bool,
    layer: usize,
    /// The start's value, by sweeps.
    points: Vec<(f64, f64)>,
    /// The sweeps between points.
    spacing: u64,
}

pub(crate) fn show(solving: Solving) -> Result<()> {
    let mut screen = Screen::take()?;
    let mut viewer = Viewer {
        solving,
        controls: Controls::new(SPEEDS, "sweep", Some(FIRST_SPEED)),
        is_going_to_improvement: false,
        layer: 0,
        points: vec![(0.0, 0.0)],
        spacing: 1,
    };
    loop {
        let wait = viewer.play()?;
        screen.draw(|page| viewer.draw(page))?;
        let is_over = viewer.solving.method.is_over;
        match screen.input(wait)? {
            Some(Input::Escape | Input::Letter('q')) => return Ok(()),
            Some(Input::Letter('l')) => viewer.layer += 1,
            Some(Input::Arrow(RIGHT)) if !is_over => {
                viewer.controls.is_paused = true;
                viewer.advance()?;
            }
            Some(Input::Letter('e')) if viewer.solving.method.iterates_policies() => {
                viewer.controls.is_paused = true;
                viewer.is_going_to_improvement = true;
            }
            Some(input) => viewer.controls.take(input),
            None => {}
        }
    }
}

impl Viewer {
    /// Does what is due, for a tick at most, and says how long to wait for a key.
    fn play(&mut self) -> Result<Duration> {
        let started = Instant::now();
        while !self.solving.method.is_over {
            if !self.is_going_to_improvement && self.controls.rate().is_some() {
                if self.controls.due() == 0 {
                    return Ok(if self.controls.is_paused { IDLE } else { TICK });
                }
                self.controls.spend(1);
            }
            self.advance()?;
            if started.elapsed() > TICK {
                return Ok(Duration::ZERO);
            }
        }
        Ok(IDLE)
    }

    fn advance(&mut self) -> Result<()> {
        let Solving { listed, method, .. } = &mut self.solving;
        method.advance(&listed.mdp)?;
        if let Event::Improvement(_) = method.last {
            self.is_going_to_improvement = false;
        }
        let value = listed.mdp.at_start(&method.v);
        if value.is_finite() && method.sweeps.is_multiple_of(self.spacing) {
            self.points.push((method.sweeps as f64, value));
        }
        if self.points.len() >= MAX_POINTS {
            self.points = self.points.iter().copied().step_by(2).collect();
            self.spacing *= 2;
        }
        Ok(())
    }

    fn draw(&self, page: &mut Page) {
        let Solving { algorithm, subject, listed, method, .. } = &self.solving;
        let mut status = format!("sweep {}  ", number::count(method.sweeps));
        let mut keys = Vec::new();
        if method.iterates_policies() {
            status += &format!("policy {}  ", method.improvements);
        }
        status += &format!("start's value {}   ", number::short(listed.mdp.at_start(&method.v)));
        if method.is_over {
            status +=
                if method.has_settled { "finished: settled" } else { "finished: at the limit" };
        } else {
            status += &self.controls.status();
            keys.extend([
                ("space", if self.controls.is_paused { "go on" } else { "pause" }),
                ("→", "sweep"),
            ]);
            keys.extend(method.iterates_policies().then_some(("e", "improve")));
            keys.extend([("↑↓", "speed"), ("f", "full speed")]);
        }
        keys.push(("q", "quit"));
        let body = page.frame(&format!("{algorithm} on {subject}"), &status, &keys);
        self.draw_body(page, body);
    }

    fn draw_body(&self, page: &mut Page, body: Rect) {
        let Solving { listed, names, method, .. } = &self.solving;
        let mdp = &listed.mdp;
        let spelled = if let Event::Sweep(_, Some(backup)) = &method.last {
            Some(backup.state)
        } else {
            None
        };
        let is_best = if listed.grids.is_empty() { Vec::new() } else { method.best_actions(mdp) };
        let best = |s: usize| {
            let actions = mdp.choices(s).iter().map(|choice| choice.action as usize);
            heat::preferred(actions, |action| is_best[s * mdp.action_count + action])
        };
        let values = if listed.grids.is_empty() {
            let rows = usize::from(body.height).min(names.states.len());
            let marked = names.states.iter().position(|row| Some(row.0) == spelled);
            let shown = window(marked.unwrap_or(0), rows, names.states.len());
            let bars = Bars {
                title: "V(s)".to_owned(),
                marked: marked.map(|row| row - shown.start),
                rows: names.states[shown]
                    .iter()
                    .map(|(s, name)| (name.clone(), method.v[*s]))
                    .collect(),
                total: names.states.len(),
            };
            Values::Bars(vec![bars], rows + 1)
        } else {
            Values::Heat(Heat {
                grids: &listed.grids,
                name: "V(s)",
                values: method.v.clone(),
                best: &best,
                labels: heat::labels(&names.actions),
                here: spelled.and_then(|s| self.place_of(s)),
                layer: self.layer,
                has_colour: page.theme != Theme::Plain,
            })
        };
        let curve = Curve { title: "start's value by sweeps", points: &self.points };
        View {
            board: Canvas::new(0, 0),
            values,
            curve,
            text: spelling::sweep_lines(method, names),
        }
        .draw(page, body);
    }

    fn place_of(&self, s: usize) -> Option<Place> {
        self.solving.listed.grids.iter().enumerate().find_map(|(grid, layer)| {
            let mut squares = layer.squares.indexed_iter();
            let ((row, column), _) =
                squares.find(|(_, square)| matches!(square, Square::State(own) if *own == s))?;
            Some(Place { grid, row, column })
        })
    }
}
