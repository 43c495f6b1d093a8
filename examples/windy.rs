//! Adds the windy gridworld (Sutton and Barto, example 6.5) to the lab from outside the crate,
//! then trains, evaluates and plots it: `cargo run --release --example windy`.

use icelab::{Action, Canvas, Keyed, Listable, Move, Outcome, Rng, Rules, Style};
use icelab::{Config, Entry, EvalOptions, Key, Lab, PlotOptions, Problem, TrainOptions};

/// A column and a row.
type Cell = (usize, usize);

const START: Cell = (0, 3);
const GOAL: Cell = (7, 3);
/// How many rows each column's wind blows the walker upward.
const WIND: [isize; 10] = [0, 0, 0, 1, 1, 1, 2, 2, 1, 0];
const HEIGHT: usize = 7;

struct Windy {
    calm: bool,
}

impl Rules for Windy {
    type State = Cell;
    type After = Cell;

    fn action_count(&self) -> usize {
        4
    }
    fn action_name(&self, action: Action) -> String {
        ["up", "right", "down", "left"][action].to_owned()
    }
    fn default_step_limit(&self) -> u64 {
        1000
    }
    fn start(&self, _: &mut Rng) -> Cell {
        START
    }
    fn act(&self, &(x, y): &Cell, action: Action) -> Option<Move<Self>> {
        let (right, down) = [(0, -1), (1, 0), (0, 1), (-1, 0)][action];
        let down = if self.calm { down } else { down - WIND[x] };
        let x = x.saturating_add_signed(right).min(WIND.len() - 1);
        let next = (x, y.saturating_add_signed(down).min(HEIGHT - 1));
        Some(if next == GOAL { Move::End(-1.0, next) } else { Move::Continue(-1.0, next) })
    }
    fn chance(&self, after: &Cell, _: &mut Rng) -> Outcome<Cell> {
        Outcome::running(*after)
    }
    fn draw(&self, &(x, y): &Cell) -> Canvas {
        let mut canvas = Canvas::from_text(&"..........\n".repeat(HEIGHT));
        canvas.write(GOAL.0, GOAL.1, "G", Style::PLAIN);
        canvas.write(x, y, "@", Style::PLAIN.bold());
        canvas
    }
}

/// A key for each state lets every tabular learner train here.
impl Keyed for Windy {
    type Key = [u64; 2];

    fn key(&self, &(x, y): &Cell) -> [u64; 2] {
        [x as u64, y as u64]
    }
}

/// Listing what chance can do gives the exact optimum and the agent `optimal`.
impl Listable for Windy {
    fn each_start(&self, mut visit: impl FnMut(f64, Cell)) {
        visit(1.0, START);
    }
    fn each_outcome(&self, after: &Cell, mut visit: impl FnMut(f64, Outcome<Cell>)) {
        visit(1.0, Outcome::running(*after));
    }
    fn state_estimate(&self) -> f64 {
        (WIND.len() * HEIGHT) as f64
    }
}

pub(crate) fn main() -> icelab::Result<()> {
    const KEYS: &[Key] = &[Key::new("calm", "whether the wind has dropped")];
    const DEFAULTS: &str = "learner = { alpha = 0.5, gamma = 1.0 }\ntrain.episodes = 1000";
    let lab = Lab::new().with(Entry::new("windy", "walk across a wind", KEYS, |settings| {
        let rules = Windy { calm: settings.flag("calm", false)? };
        Ok(Problem::new(rules).tabular(DEFAULTS).listable().into())
    }));

    let config = Config::parse("env.kind = 'windy'\nlearner.kind = 'q-learning'")?;
    let report = lab.train(&config, &TrainOptions::default())?;
    let run = report.run.to_string_lossy();
    println!("{report}\n{}", lab.evaluate(&run, &EvalOptions::default())?);

    let mut options = PlotOptions::default();
    options.y = Some("mean_steps".to_owned());
    options.out = Some(report.run.join("steps.png"));
    println!("Wrote {}", lab.plot(&[&report.run], &options)?.file.display());
    Ok(())
}
