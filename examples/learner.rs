//! A learner from outside the crate: constant-α Monte Carlo control (Sutton and Barto, sections 5.4
//! and 6.1), with the whole `icelab` command around it.
//!
//! `cargo run --release --example learner -- train frozen-lake --set learner.kind=my-monte-carlo`

use std::process::ExitCode;

use icelab::{Episode, Key, Lab, Learner, LearnerEntry, QTable, Result};

pub(crate) struct MonteCarlo {
    pub(crate) first_visit: bool,
}

impl Learner for MonteCarlo {
    type Policy = QTable;

    fn learn_episode(&mut self, q: &mut QTable, episode: &mut Episode<'_>) -> Result<()> {
        let mut steps = Vec::new();
        loop {
            let s = q.visit(episode.state())?;
            let a = episode.explore(q.row(s))?;
            let step = episode.step(a)?;
            steps.push((s, a, step));
            if step.terminated || step.truncated {
                break;
            }
        }
        // Q(S, A) ← Q(S, A) + α [G − Q(S, A)]
        let mut g = 0.0;
        while let Some((s, a, step)) = steps.pop() {
            g = step.reward + step.gamma * g;
            let comes_earlier = || steps.iter().any(|earlier| (earlier.0, earlier.1) == (s, a));
            if !(self.first_visit && comes_earlier()) {
                q.add(s, a, episode.alpha() * (g - q.get(s, a)))?;
            }
        }
        Ok(())
    }
}

pub(crate) fn lab() -> Lab {
    const KEYS: &[Key] = &[Key::new("first_visit", "whether only a pair's first visit counts")];
    let entry = LearnerEntry::tabular("my-monte-carlo", "learns from returns", KEYS, |settings| {
        Ok(MonteCarlo { first_visit: settings.flag("first_visit", true)? })
    });
    Lab::new().with_learner(entry)
}

pub(crate) fn main() -> ExitCode {
    icelab::command_line(lab(), std::env::args_os()).into()
}
