//! Dynamic programming, sweep by sweep.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use super::setup::Setup;
use super::{Order, grids, panel};
use crate::base::clock::Instant;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::lab::Lab;
use crate::lab::solve_options::SolveOptions;
use crate::lab::solve_stepwise::{Algorithm, Solving};
use crate::report::spelling;
use crate::search::stepwise::Event;

const CONFIG_FILE: &str = "solving/config.toml";
/// For a problem that has none, and no learner's to go by. Below 1, a shorter route is a better one.
const USUAL_GAMMA: f64 = 0.9;
const LONGEST_SKIP: Duration = Duration::from_secs(1);

pub(in crate::browser) struct Solver {
    solving: Solving,
    dials: Vec<Value>,
    /// The start's value by sweeps, since the last reply.
    points: Vec<(u64, f64)>,
}

impl Solver {
    pub(super) fn begin(lab: &Lab, setup: &Setup) -> Result<(Self, Value)> {
        let config = setup.config(lab)?;
        let environment = lab.environment_of(&config)?;
        let given_gamma = |table: &str| -> Result<Option<f64>> {
            let mut table = config.section(table)?;
            table.layer("gamma").map(|_| table.number("gamma", 1.0, 0.0..=1.0)).transpose()
        };
        let gamma = given_gamma("solve")?.or(environment.discount()).or(given_gamma("learner")?);
        let gamma = gamma.unwrap_or(USUAL_GAMMA);
        files::write_whole(Path::new(CONFIG_FILE), &[setup.text(lab)?.as_bytes()])?;
        let options = SolveOptions {
            gamma: Some(gamma),
            changes: setup.set.clone(),
            ..SolveOptions::default()
        };
        let solving = lab.solve_stepwise(CONFIG_FILE, &options)?;

        let Solving { algorithm, listed, names, .. } = &solving;
        let learner = match algorithm {
            Algorithm::PolicyEvaluation(_) => "policy-evaluation",
            Algorithm::PolicyIteration => "policy-iteration",
            Algorithm::ValueIteration => "value-iteration",
        };
        let mut notes = environment.notes.clone();
        let mut states = Vec::new();
        if listed.mdp.state_count() <= grids::MAX_STATES {
            states.resize(listed.mdp.state_count(), "");
            for (s, name) in &names.states {
                states[*s] = name;
            }
        } else {
            notes.push("there are too many states to draw their values".to_owned());
        }
        let grids = listed.grids.iter().filter(|_| !states.is_empty()).map(grids::grid);
        let mut reply = json!({
            "mode": "solver",
            "title": algorithm.to_string(),
            "environment": panel::environment(&environment),
            "learner": learner,
            "keys": panel::env_keys(&environment),
            "grids": grids.collect::<Value>(),
            "states": states,
            "actions": names.actions,
            "measure": "start_value",
            "notes": notes,
        });
        let mut dials = vec![panel::dial("solve.gamma", gamma, false)];
        dials.extend(panel::rewards(&environment));
        let mut solver = Self { solving, dials, points: vec![(0, 0.0)] };
        reply["view"] = solver.view();
        Ok((solver, reply))
    }

    pub(super) fn respond(&mut self, order: Order) -> Result<Value> {
        match order {
            Order::Advance { count, milliseconds } => {
                self.advance(
                    count.unwrap_or(u64::MAX),
                    Duration::from_millis(milliseconds),
                    false,
                )?;
            }
            Order::Skip => self.advance(u64::MAX, LONGEST_SKIP, true)?,
            _ => return Err(Error::input("a solver has no run")),
        }
        Ok(self.view())
    }

    fn advance(&mut self, count: u64, time: Duration, ends_at_improvement: bool) -> Result<()> {
        let Solving { listed, method, .. } = &mut self.solving;
        let started = Instant::now();
        for _ in 0..count {
            if method.is_over || started.elapsed() > time {
                break;
            }
            method.advance(&listed.mdp)?;
            // Later points come further apart, so that their number stays small.
            if method.is_over
                || method.sweeps.is_multiple_of((method.sweeps / 200 + 1).next_power_of_two())
            {
                self.points.push((method.sweeps, listed.mdp.at_start(&method.v)));
            }
            if ends_at_improvement && matches!(method.last, Event::Improvement(_)) {
                break;
            }
        }
        Ok(())
    }

    fn view(&mut self) -> Value {
        let Solving { listed, names, method, .. } = &self.solving;
        let mdp = &listed.mdp;
        let mut values = Vec::new();
        if mdp.state_count() <= grids::MAX_STATES {
            let (all, is_best) = (method.values(mdp), method.best_actions(mdp));
            values.extend((0..mdp.state_count()).map(|s| {
                grids::state(method.v[s], all.q(s), |action| is_best[s * mdp.action_count + action])
            }));
        }
        let updated = match &method.last {
            Event::Sweep(_, Some(backup)) => Some(backup.state),
            _ => None,
        };
        json!({
            "episodes": method.improvements,
            "steps": method.sweeps + method.improvements,
            "sweeps": method.sweeps,
            "is_over": method.is_over,
            "has_settled": method.has_settled,
            "dials": self.dials,
            "values": values,
            "updated": updated,
            "lines": spelling::sweep_lines(method, names),
            "points": std::mem::take(&mut self.points),
            "notes": [],
        })
    }
}
