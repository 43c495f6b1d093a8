//! The gradient bandit (Sutton and Barto, section 2.8): a softmax over preferences H, which climb the
//! gradient of the expected reward. Each state is a bandit of its own, and later rewards do not count.
//!
//! ```text
//! H(a) ← H(a) + α (R − R̄) (𝟙[a = A] − π(a))      for all a, where R̄ is the mean of the rewards so far
//! ```

use super::entry::LearnerEntry;
use super::episode::Episode;
use super::learner::Learner;
use crate::base::error::Result;
use crate::base::settings::Key;
use crate::env::capability::{ILLEGAL, highest};
use crate::policy::learned::Policy;
use crate::policy::q_table::QTable;
use crate::policy::state::State;
use crate::policy::tensor::{Tensor, Tensors};

struct GradientBandit {
    has_baseline: bool,
    /// By state: how many rewards it has given, and their mean.
    rewards: Vec<[f64; 2]>,
    pi: Vec<f64>,
}

/// H(s, a).
struct Preferences(QTable);

impl Learner for GradientBandit {
    type Policy = Preferences;

    fn learn_episode(
        &mut self,
        Preferences(h): &mut Preferences,
        episode: &mut Episode<'_>,
    ) -> Result<()> {
        let alpha = episode.alpha();
        loop {
            let s = h.visit(episode.state())?;
            self.pi.clear();
            self.pi.extend(h.row(s));
            softmax(&mut self.pi);
            let action = episode.follow(&self.pi)?;
            let step = episode.step(action)?;

            self.rewards.resize(h.state_count(), [0.0; 2]);
            let [count, mean] = &mut self.rewards[s];
            // The first reward is its own baseline.
            let baseline = if *count == 0.0 { step.reward } else { *mean };
            let advantage = if self.has_baseline { step.reward - baseline } else { step.reward };
            for (a, pi) in self.pi.iter().enumerate() {
                if h.get(s, a) != ILLEGAL {
                    h.add(s, a, alpha * advantage * (f64::from(a == action) - pi))?;
                }
            }
            *count += 1.0;
            *mean += (step.reward - *mean) / *count;
            if step.terminated || step.truncated {
                return Ok(());
            }
        }
    }

    fn save(&self) -> Result<Tensors> {
        Ok(Tensors::default().with("rewards", Tensor::of_rows(self.rewards.clone())))
    }

    fn load(&mut self, _: &mut Preferences, tensors: &Tensors) -> Result<()> {
        self.rewards = tensors.get::<f64>("rewards")?.as_chunks().0.to_vec();
        Ok(())
    }
}

/// Turns preferences into probabilities.
fn softmax(preferences: &mut [f64]) {
    let most = highest(preferences);
    let mut total = 0.0;
    for preference in &mut *preferences {
        *preference = libm::exp(*preference - most);
        total += *preference;
    }
    for weight in preferences {
        *weight /= total;
    }
}

const ARRAYS: [&str; 2] = ["keys", "preferences"];

impl Policy for Preferences {
    fn rate(&self, state: State<'_>, probabilities: &mut [f64]) {
        self.0.rate(state, probabilities);
        softmax(probabilities);
    }

    fn is_stochastic(&self) -> bool {
        true
    }

    fn save(&self) -> Result<Tensors> {
        Ok(self.0.save_as(ARRAYS))
    }

    fn load(&mut self, tensors: &Tensors) -> Result<()> {
        self.0.load_from(tensors, ARRAYS)
    }
}

pub(crate) fn entry() -> LearnerEntry {
    const KEYS: &[Key] = &[Key::new(
        "baseline",
        "whether a reward is measured against the mean so far; default true",
    )];
    let about = "a softmax over preferences that follow the gradient of the reward";
    let entry = LearnerEntry::new("gradient-bandit", about, KEYS, |settings, task| {
        let has_baseline = settings.flag("baseline", true)?;
        let learner = GradientBandit { has_baseline, rewards: Vec::new(), pi: Vec::new() };
        Ok((learner, Preferences(QTable::new(task)?)))
    });
    LearnerEntry {
        has_table: true,
        needs_keys: true,
        largest_alpha: 1e3,
        ..entry.without(&["gamma", "exploration", "init"])
    }
}
