//! The usual ways in which `dqn`, `ppo` and `reinforce` fail, read from what they log of their updates.

use super::advice::{Remedy, Setup, Sign, USUAL_GAMMA};
use super::trend::{LEAST_ROWS, mean, median, stretch};
use crate::base::error::Result;
use crate::base::number::{self, short};
use crate::stats::moments::range_of;
use crate::store::log::Log;

/// Entropy has collapsed below this share of its first value.
const COLLAPSED_ENTROPY: f64 = 0.1;
/// A policy with this share of its first entropy is as good as untrained.
const UNTRAINED_ENTROPY: f64 = 0.95;
/// An update that stays near its rollout has a KL divergence of about 0.01.
const LARGE_KL: f64 = 0.05;
const LARGE_CLIP_FRACTION: f64 = 0.35;
const TINY_KL: f64 = 1e-5;
const LEAST_EXPLAINED_VARIANCE: f64 = 0.05;
/// A network's first outputs are near 0, and it takes long to reach values beyond this.
const LARGE_VALUE: f64 = 30.0;
/// Q-values may overshoot the largest possible value by this factor, and still settle.
const OVERSHOOT: f64 = 1.5;
/// A healthy loss grows with the values, but not by this factor in each of two quarters.
const LOSS_GROWTH: f64 = 5.0;

const USUAL_CLIP: f64 = 0.2;
const USUAL_EPOCHS: f64 = 4.0;
const USUAL_ENTROPY_COEFFICIENT: f64 = 0.01;
const USUAL_LEARNING_STARTS: f64 = 1000.0;
const USUAL_ROLLOUT_STEPS: f64 = 128.0;
const USUAL_TARGET_EVERY: f64 = 500.0;

/// The logged updates of a learner with a network.
pub(super) struct Updates<'a> {
    pub setup: &'a Setup,
    pub curve: &'a Log,
}

impl Updates<'_> {
    /// Whether its budget ended before its first update.
    pub fn never_made(&self) -> Result<Option<Sign>> {
        let setup = self.setup;
        let (column, key, usual) = match &*setup.learner {
            "dqn" => ("td_loss", "learner.learning_starts", USUAL_LEARNING_STARTS),
            "ppo" => ("policy_loss", "learner.rollout_steps", USUAL_ROLLOUT_STEPS),
            _ => return Ok(None),
        };
        if !self.curve.has(column) || !self.curve.last(column)?.is_nan() {
            return Ok(None);
        }
        let given = setup.number(key).unwrap_or(usual);
        let first = match setup.number("learner.envs") {
            Some(envs) => envs * given,
            None => given.max(setup.number("learner.train_every").unwrap_or(1.0)),
        };
        let message = format!(
            "it made no update in its {}, since the first comes after {}",
            number::counted(self.curve.last("steps")? as u64, "step"),
            number::count(first as u64)
        );
        let remedy = if first > given && setup.learner == "dqn" {
            Remedy::set("learner.train_every", 4, "update more often")
        } else if given > usual {
            Remedy::set(key, usual, "update sooner")
        } else {
            setup.train_longer()
        };
        Ok(Some(Sign::new("no-update", message, remedy)))
    }

    /// Updates that do harm, whatever the return.
    pub fn unstable(&self) -> Result<Vec<Sign>> {
        let signs = [self.too_large()?, self.entropy_collapsed()?, self.diverging()?];
        Ok(signs.into_iter().flatten().collect())
    }

    /// Where no log shows a cause, as when large steps have left every ReLU unit dead.
    pub fn no_better_than(&self, random: f64) -> Result<Option<Sign>> {
        let last = self.values("mean_return", 0.75, 1.0)?.as_deref().map(mean);
        let Some(last) = last.filter(|&last| last <= random) else { return Ok(None) };
        let message = format!(
            "it plays no better than `random`: a mean return of {} in the last quarter, against {}",
            short(last),
            short(random)
        );
        let setup = self.setup;
        let remedy =
            if setup.has_high_alpha() { setup.lower_alpha() } else { setup.train_longer() };
        Ok(Some(Sign::new("stuck", message, remedy)))
    }

    /// A column between two shares of the run's steps; `None` if it has too few values there.
    fn values(&self, column: &str, from: f64, to: f64) -> Result<Option<Vec<f64>>> {
        if !self.curve.has(column) {
            return Ok(None);
        }
        Ok(Some(stretch(self.curve, column, from, to)?).filter(|all| all.len() >= LEAST_ROWS))
    }

    fn too_large(&self) -> Result<Option<Sign>> {
        // By the mean, since a few large updates ruin a policy, which then moves no more.
        let Some(kl) = self.values("kl", 0.0, 1.0)?.as_deref().map(mean) else { return Ok(None) };
        let clipped = self.values("clip_fraction", 0.0, 1.0)?.map(median);
        let clip = self.setup.number("learner.clip").unwrap_or(USUAL_CLIP);
        let clips_most = clipped.is_some_and(|share| share > LARGE_CLIP_FRACTION);
        if kl <= LARGE_KL && !(clips_most && clip >= USUAL_CLIP / 2.0) {
            return Ok(None);
        }
        let mut message =
            format!("the updates are too large: the mean KL divergence was {}", short(kl));
        if let Some(share) = clipped.filter(|_| clips_most) {
            message += &format!(", and {} of the samples were clipped", number::percent(share));
        }
        let mut remedies = Vec::new();
        if clip > 2.0 * USUAL_CLIP {
            let why = format!("a clip of {clip} holds nothing back");
            remedies.push(Remedy::set("learner.clip", USUAL_CLIP, why));
        }
        if self.setup.number("learner.epochs").is_some_and(|epochs| epochs > 5.0 * USUAL_EPOCHS) {
            let why = "each epoch takes the policy further from its rollout";
            remedies.push(Remedy::set("learner.epochs", USUAL_EPOCHS, why));
        }
        if remedies.is_empty() || self.setup.has_high_alpha() {
            remedies.insert(0, self.setup.lower_alpha());
        }
        Ok(Some(Sign { kind: "large-updates", message, remedies }))
    }

    /// The entropy before any training, as nearly as the log shows it.
    fn first_entropy(&self) -> Result<f64> {
        let most = range_of(self.curve.series("entropy")?.values)[1];
        // One large update can leave no row with a high entropy.
        Ok(most.max(std::f64::consts::LN_2 / 2.0))
    }

    fn entropy_collapsed(&self) -> Result<Option<Sign>> {
        let Some(later) = self.values("entropy", 0.25, 0.5)?.map(median) else { return Ok(None) };
        let first = self.first_entropy()?;
        if later >= COLLAPSED_ENTROPY * first {
            return Ok(None);
        }
        let message = format!(
            "the policy stopped exploring early: its entropy was down to {} in the second quarter",
            number::fixed(later, 3)
        );
        let remedy = if self.setup.has_high_alpha() {
            self.setup.lower_alpha()
        } else {
            self.more_entropy()
        };
        Ok(Some(Sign::new("entropy-collapse", message, remedy)))
    }

    pub fn more_entropy(&self) -> Remedy {
        const KEY: &str = "learner.entropy_coefficient";
        let now = self.setup.number(KEY).unwrap_or(0.0);
        let why = "a larger entropy bonus keeps it trying other actions";
        Remedy::set(KEY, short((5.0 * now).clamp(2.0 * USUAL_ENTROPY_COEFFICIENT, 100.0)), why)
    }

    pub fn hardly_moves(&self) -> Result<Option<Sign>> {
        let setup = self.setup;
        let Some((kl, entropy)) =
            self.values("kl", 0.0, 1.0)?.zip(self.values("entropy", 0.75, 1.0)?)
        else {
            return Ok(None);
        };
        let [kl, entropy] = [kl, entropy].map(median);
        let first = self.first_entropy()?;
        if entropy < UNTRAINED_ENTROPY * first {
            return Ok(None);
        }
        let bonus = setup.number("learner.entropy_coefficient").unwrap_or(0.0);
        let remedy = if bonus > 10.0 * USUAL_ENTROPY_COEFFICIENT {
            let why = format!("an entropy bonus of {bonus} outweighs the rewards");
            Remedy::set("learner.entropy_coefficient", USUAL_ENTROPY_COEFFICIENT, why)
        } else if setup.number("learner.clip").is_some_and(|clip| clip < USUAL_CLIP / 10.0) {
            Remedy::set("learner.clip", USUAL_CLIP, "so small a clip stops each update at once")
        } else if kl < TINY_KL {
            setup.higher_alpha()
        } else {
            return Ok(None);
        };
        let message = format!(
            "the policy hardly moves: the median KL divergence of an update was {kl:.0e}, and its \
             entropy is still {}",
            number::fixed(entropy, 3)
        );
        Ok(Some(Sign::new("small-updates", message, remedy)))
    }

    pub fn weak_critic(&self) -> Result<Option<Sign>> {
        let explained = self.values("explained_variance", 0.5, 1.0)?.map(median);
        let Some(explained) = explained.filter(|&share| share < LEAST_EXPLAINED_VARIANCE) else {
            return Ok(None);
        };
        let message = format!(
            "the critic explains nothing of the returns, so the advantages are mostly noise: its \
             median explained variance was {} in the second half",
            number::fixed(explained, 2)
        );
        const KEY: &str = "learner.reward_scale";
        let largest = self.largest_value()?;
        let scaled = largest * self.setup.number(KEY).unwrap_or(1.0);
        let remedy = if scaled > LARGE_VALUE || scaled > 0.0 && scaled < 1.0 / LARGE_VALUE {
            let why = format!("it must reach values of {}, and learns best near 1", short(scaled));
            Remedy::set(KEY, format!("{:.0e}", 5.0 / largest), why)
        } else if self.setup.has_low_alpha() {
            self.setup.higher_alpha()
        } else {
            self.setup.train_longer()
        };
        Ok(Some(Sign::new("weak-critic", message, remedy)))
    }

    /// About the largest size that a discounted return can have, by the rewards that were seen.
    fn largest_value(&self) -> Result<f64> {
        let returns = self.curve.column("mean_return")?.mapv(f64::abs);
        let lengths = self.curve.column("mean_steps")?.mapv(|steps| steps.max(1.0));
        let [least, most] = range_of(&returns / &lengths);
        let gamma = self.setup.gamma;
        let horizon = if gamma < 1.0 { 1.0 / (1.0 - gamma) } else { self.setup.step_limit as f64 };
        // Unless every step pays alike, a whole return may come at once.
        let at_once = if least > 0.9 * most { 0.0 } else { range_of(returns)[1] };
        Ok(at_once.max(most * horizon))
    }

    fn diverging(&self) -> Result<Option<Sign>> {
        let Some(q) = self.values("mean_q", 0.75, 1.0)?.map(median) else { return Ok(None) };
        let largest = self.largest_value()?;
        let loss = |from: f64| self.values("td_loss", from, from + 0.25).map(|all| all.map(median));
        let message = match (loss(0.25)?, loss(0.5)?, loss(0.75)?) {
            _ if largest > 0.0 && q.abs() > OVERSHOOT * largest => format!(
                "the Q-values diverge: their mean is {}, where these rewards and this discount allow about {}",
                short(q),
                short(largest.copysign(q))
            ),
            (Some(second), Some(third), Some(last))
                if third > LOSS_GROWTH * second && last > LOSS_GROWTH * third =>
            {
                let [second, third, last] = [second, third, last].map(short);
                format!(
                    "the loss keeps growing: {second}, {third} and {last} in the last three quarters"
                )
            }
            _ => return Ok(None),
        };
        let setup = self.setup;
        let mut remedies = Vec::new();
        if setup.gamma == 1.0 {
            let why = "without a discount, errors in the targets never fade";
            remedies.push(Remedy::set("learner.gamma", USUAL_GAMMA, why));
        }
        if setup
            .number("learner.target_every")
            .is_some_and(|every| every < USUAL_TARGET_EVERY / 5.0)
        {
            let why = "a target network that follows so closely feeds its errors back";
            remedies.push(Remedy::set("learner.target_every", USUAL_TARGET_EVERY, why));
        }
        if setup.flag("learner.double") == Some(false) {
            remedies.push(Remedy::set("learner.double", true, "double DQN overestimates less"));
        }
        if remedies.is_empty() || setup.has_high_alpha() {
            remedies.push(setup.lower_alpha());
        }
        Ok(Some(Sign { kind: "diverging", message, remedies }))
    }
}
