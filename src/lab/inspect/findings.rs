//! Why a run is not learning, read from its logs. Each finding gives the numbers that show it.

use super::advice::{Model, Remedy, Setup, Sign, USUAL_GAMMA};
use super::discounted::OtherAim;
use super::networks::Updates;
use super::remedies::{NOISY_ALPHA, explore_more, for_poor_policy};
use super::trend::{LEAST_ROWS, Trend, mean, median, stretch};
use super::{aliasing, shaping};
use crate::base::error::Result;
use crate::base::number;
use crate::eval::baseline::Baseline;
use crate::eval::diagnosis::{Advice, Exact, Finding};
use crate::stats::moments::range_of;
use crate::store::columns::INTERVAL;
use crate::store::log::Log;

/// Improving means gaining this share of the level, or of all that was gained, in the last quarter.
const LEAST_GAIN: f64 = 0.03;
/// Of fewer episodes, nothing can be said but that they are few.
const LEAST_EPISODES: u64 = 20;
/// Without an exact value, a policy does well once it has come this far from `random` to `heuristic`.
const GOOD_SHARE: f64 = 0.9;
/// A return has collapsed when it has lost this share of all that was gained.
const LOST_SHARE: f64 = 0.5;

/// What findings are drawn from.
pub(super) struct Symptoms<'a> {
    pub setup: Setup,
    pub curve: &'a Log,
    pub evaluations: Option<&'a Log>,
    pub exact: Option<&'a Exact>,
    /// Those that were measured, if it has no exact value.
    pub baselines: &'a [Baseline],
    /// Whether the optimum tells states apart that the learner cannot.
    pub is_aliased: bool,
}

impl Symptoms<'_> {
    pub fn findings(&self, is_game: bool, other_aim: Option<OtherAim>) -> Result<Vec<Finding>> {
        let mut signs = if is_game { self.signs_in_game()? } else { self.signs()? };
        if let Some(OtherAim { cause, message, remedies }) = other_aim {
            // Circles and time-outs are then what the rewards ask for, and no fault of learning.
            if cause == shaping::CAUSE {
                signs = self.has_not_begun()?.into_iter().collect();
            }
            // It comes first, and its remedy is the one that was worked out.
            for sign in &mut signs {
                sign.remedies.retain(|other| remedies.iter().all(|own| own.key != other.key));
            }
            signs.retain(|sign| !sign.remedies.is_empty());
            signs.insert(0, Sign { kind: cause, message, remedies });
        }
        for sign in signs.iter_mut().filter(|_| !self.setup.is_exploration_the_labs) {
            sign.remedies.retain(|remedy| !remedy.key.starts_with("exploration."));
            if sign.remedies.is_empty() {
                sign.remedies.push(self.setup.train_longer());
            }
        }
        let remedies: Vec<&Remedy> = signs.iter().flat_map(|sign| &sign.remedies).collect();
        let advice = self.setup.advice(&remedies);
        let finding = |sign: &Sign| {
            let reasons: Vec<&str> = sign.remedies.iter().map(|remedy| &*remedy.why).collect();
            Finding {
                kind: sign.kind,
                message: sign.message.clone(),
                key: sign.remedies[0].key,
                advice: Advice { why: reasons.join("; "), ..advice.clone() },
            }
        };
        Ok(signs.iter().map(finding).collect())
    }

    /// The return of self-play says nothing, so a game goes by its evaluations alone.
    fn signs_in_game(&self) -> Result<Vec<Sign>> {
        if let Some(sign) = self.has_not_begun()? {
            return Ok(vec![sign]);
        }
        let mut signs = Vec::new();
        if let Some(trend) = self.evaluated_trend()?
            && trend.rises_by(LEAST_GAIN)
        {
            let score = |mean_return: f64| number::percent((mean_return + 1.0) / 2.0);
            let [before, last] = [trend.before, trend.last].map(score);
            let message = format!("the score was still rising at the end, from {before} to {last}");
            signs.push(Sign::new("still-improving", message, self.setup.go_on()));
        }
        Ok(signs)
    }

    fn signs(&self) -> Result<Vec<Sign>> {
        if self.exact.is_some_and(Exact::is_healthy) || self.matches_the_heuristic()? {
            return Ok(Vec::new());
        }
        if let Some(sign) = self.has_not_begun()? {
            return Ok(vec![sign]);
        }
        if let Some(sign) = self.cannot_learn_it()? {
            return Ok(vec![sign]);
        }
        // Where every step costs, the reward that matters is the one for success.
        let earned = self.curve.column(if self.has_goal() { "success" } else { "mean_return" })?;
        let first_reward = earned.iter().position(|&earned| earned != 0.0);
        let mut signs = self.updates().map_or(Ok(Vec::new()), |updates| updates.unstable())?;
        signs.extend(self.collapse()?);
        // All else follows from those.
        if !signs.is_empty() && first_reward.is_some() {
            return Ok(signs);
        }
        if first_reward.is_none() {
            signs.push(self.no_reward());
        } else if self.is_aliased {
            // The gap to the optimum, and a critic that explains little, are then no fault of learning.
            let loops = if self.wants_an_end()? { self.loops()? } else { None };
            let Some(loops) = loops else {
                return Ok(self.still_improving()?.into_iter().collect());
            };
            return Ok(vec![aliasing::explain(&loops, &self.setup).unwrap_or(loops)]);
        }
        signs.extend(self.epsilon_spent(first_reward)?);
        if self.wants_an_end()? {
            // More steps are no help to a policy that goes round in circles.
            match self.loops()? {
                Some(sign) if first_reward.is_some() => signs.push(sign),
                _ => signs.extend(self.truncations()?),
            }
        }
        let mut still_improving = self.still_improving()?;
        if let Some(updates) = self.updates().filter(|_| first_reward.is_some()) {
            if let Some(sign) = updates.hardly_moves()? {
                // If the return of such a policy seems to rise, that is chance, or too slow to wait for.
                still_improving = None;
                signs.insert(0, sign);
            } else if still_improving.is_none() {
                signs.splice(..0, updates.weak_critic()?);
            }
        }
        signs.extend(still_improving);
        if let Some(exact) = self.exact.filter(|_| signs.is_empty()) {
            signs.push(self.stuck(exact)?);
        }
        if let (Some(updates), Some(random), true) =
            (self.updates(), self.baseline("random"), signs.is_empty())
        {
            signs.extend(updates.no_better_than(random)?);
        }
        Ok(signs)
    }

    fn updates(&self) -> Option<Updates<'_>> {
        let updates = Updates { setup: &self.setup, curve: self.curve };
        (self.setup.model == Model::Network).then_some(updates)
    }

    fn baseline(&self, agent: &str) -> Option<f64> {
        self.baselines.iter().find(|level| level.agent == agent).map(|level| level.mean_return)
    }

    /// The logs of a network that has learned can look as bad as those of one that has not.
    fn matches_the_heuristic(&self) -> Result<bool> {
        let levels = self.baseline("random").zip(self.baseline("heuristic"));
        let Some((random, heuristic)) = levels.filter(|(random, heuristic)| heuristic > random)
        else {
            return Ok(false);
        };
        let last = match self.evaluations {
            Some(evaluations) => evaluations.last("mean_return")?,
            None => mean(&stretch(self.curve, "mean_return", 0.9, 1.0)?),
        };
        Ok(last >= random + GOOD_SHARE * (heuristic - random))
    }

    /// Shared weights can lose what they had learned, as a table seldom does.
    fn collapse(&self) -> Result<Option<Sign>> {
        let Some(log) = self.evaluations.filter(|_| self.setup.model != Model::Table) else {
            return Ok(None);
        };
        let returns = log.column("mean_return")?;
        let [worst, best] = range_of(returns.iter().copied());
        let best_row = returns.iter().position(|&value| value == best).unwrap_or(0);
        let last = returns[returns.len() - 1];
        let is_real = log.column(INTERVAL[0])?[best_row] > log.last(INTERVAL[1])?;
        // A best that is no better than chance was never learned.
        let start =
            self.baseline("random").unwrap_or(worst).min(self.curve.column("mean_return")?[0]);
        let had_learned = best - start > 0.5 * start.abs().min(best.abs());
        if !is_real || !had_learned || best - last <= LOST_SHARE * (best - start) {
            return Ok(None);
        }
        let mut message = format!(
            "the evaluated return fell from {} at step {} to {} at the end",
            number::short(best),
            number::count(log.column("steps")?[best_row] as u64),
            number::short(last)
        );
        if self.setup.keeps_best {
            message += "; the run's best/ folder keeps the better policy";
        }
        Ok(Some(Sign::new("collapse", message, self.setup.settle())))
    }

    /// What makes every other finding beside the point.
    fn has_not_begun(&self) -> Result<Option<Sign>> {
        let setup = &self.setup;
        let episodes = number::counted(setup.episodes, "episode");
        if setup.alpha.is_some_and(|alpha| alpha.most == 0.0) {
            let message = format!("the learning rate was 0 in all {episodes}, so no value changed");
            let remedy = Remedy::set("learner.alpha", setup.usual_alpha(), "make it positive");
            return Ok(Some(Sign::new("stuck", message, remedy)));
        }
        if let Some(sign) = self.updates().map_or(Ok(None), |updates| updates.never_made())? {
            return Ok(Some(sign));
        }
        let message = format!("it trained for only {episodes}, too few to show how it learns");
        Ok((setup.episodes < LEAST_EPISODES)
            .then(|| Sign::new("too-short", message, setup.train_longer())))
    }

    /// What no amount of training mends.
    fn cannot_learn_it(&self) -> Result<Option<Sign>> {
        let is_one_step = self.curve.column("mean_steps")?.iter().all(|&steps| steps <= 1.0);
        if self.setup.learner == "gradient-bandit" && !is_one_step {
            let message =
                "the gradient bandit learns from immediate rewards alone, and here episodes go on"
                    .to_owned();
            let remedy =
                Remedy::set("learner.kind", "q-learning", "Q-learning counts later rewards too");
            return Ok(Some(Sign::new("stuck", message, remedy)));
        }
        let never_ends =
            !self.has_goal() && self.curve.column("truncated")?.iter().all(|&share| share == 1.0);
        if self.setup.gamma == 1.0 && never_ends && self.exact.is_some() {
            let message = "no training episode ended, and without a discount an endless task's values grow without bound".to_owned();
            let remedy = Remedy::set("learner.gamma", USUAL_GAMMA, "a discount keeps them finite");
            return Ok(Some(Sign::new("stuck", message, remedy)));
        }
        Ok(None)
    }

    /// To keep a pole up, and be paid for each step, is a success but no goal.
    fn has_goal(&self) -> bool {
        let Ok(success) = self.curve.column("success") else { return false };
        let is_survival = self.exact.is_none()
            && self.curve.column("truncated").is_ok_and(|truncated| truncated == success)
            && self.curve.column("mean_return").is_ok_and(|all| all.iter().all(|&sum| sum > 0.0));
        !is_survival
    }

    fn no_reward(&self) -> Sign {
        let setup = &self.setup;
        let what = if self.has_goal() { "reached the goal" } else { "earned any reward" };
        let message = format!("none of {} training episodes {what}", number::count(setup.episodes));
        let best = self.exact.map_or(1.0, |exact| exact.optimal_return).ceil() + 0.0;
        let mut remedies = Vec::new();
        if setup.init.is_some_and(|init| init < best)
            && (setup.model == Model::Table || self.exact.is_some())
        {
            let why = "at the best return, it makes every untried action get tried";
            remedies.push(Remedy::set_for_longer("learner.init", best, why));
        }
        if setup.gamma == 1.0 && setup.init.is_some() && best > 0.0 && setup.model == Model::Table {
            let why = "with gamma at 1, an action that was tried looks no worse than a new one";
            remedies.push(Remedy::set_for_longer("learner.gamma", USUAL_GAMMA, why));
        }
        if setup.init.is_some()
            && setup.model == Model::Table
            && setup.alpha.is_some_and(|alpha| alpha.last < NOISY_ALPHA)
        {
            let why = "only a high alpha soon tells the actions that were tried from the rest";
            remedies.push(Remedy::set_for_longer("learner.alpha", 0.5, why));
        }
        if let Some(updates) = self.updates().filter(|_| self.curve.has("entropy")) {
            remedies.push(updates.more_entropy());
        } else if setup.model == Model::Network && setup.exploration.most < 0.5 {
            remedies.push(explore_more());
        }
        remedies.push(setup.train_longer());
        Sign { kind: "no-reward", message, remedies }
    }

    fn epsilon_spent(&self, first_reward: Option<usize>) -> Result<Option<Sign>> {
        let Ok(epsilon) = self.curve.column("epsilon") else { return Ok(None) };
        let spent = epsilon.iter().position(|&now| now < 0.1 * epsilon[0]);
        let Some(spent) = spent.filter(|&spent| first_reward.is_none_or(|first| first > spent))
        else {
            return Ok(None);
        };
        let message = format!(
            "epsilon fell from {} to {} by episode {}, before any episode {}",
            number::short(epsilon[0]),
            number::short(epsilon[spent]),
            number::count(self.curve.column("episodes")?[spent] as u64),
            if self.has_goal() { "reached the goal" } else { "earned a reward" }
        );
        Ok(Some(Sign::new("epsilon-spent", message, explore_more())))
    }

    /// Whether truncation is a failure. On an endless road it is the aim, and some problems never end.
    fn wants_an_end(&self) -> Result<bool> {
        if self.has_goal() {
            return Ok(true);
        }
        let returns = self.curve.column("mean_return")?;
        let best_row = (0..returns.len()).max_by(|&a, &b| returns[a].total_cmp(&returns[b]));
        Ok(self.curve.column("truncated")?[best_row.unwrap_or(0)] < 0.5
            && mean(&stretch(self.curve, "mean_return", 0.75, 1.0)?) <= 0.0)
    }

    fn loops(&self) -> Result<Option<Sign>> {
        let setup = &self.setup;
        let message = match (self.exact, self.evaluations) {
            (Some(exact), _)
                if (exact.truncation_chance > 0.5 || exact.shortest_route.is_some())
                    && exact.expected_steps > exact.states as f64 =>
            {
                format!(
                    "without exploration the policy goes round in circles: {} steps on average, among {}",
                    number::short(exact.expected_steps),
                    number::counted(exact.states as u64, "state")
                )
            }
            // With so low a limit that training never ends either, that is the cause.
            (None, Some(evaluations))
                if evaluations.column("truncated")?.last().is_some_and(|&share| share > 0.99)
                    && self.truncated_share()? <= 0.5 =>
            {
                "without exploration over 99% of episodes run into the step limit, though most \
                 training episodes end"
                    .to_owned()
            }
            _ => return Ok(None),
        };
        let steps_are_free = self.curve.column("mean_return")?.iter().all(|&total| total >= 0.0);
        let remedies = if setup.gamma == 1.0 && steps_are_free {
            vec![Remedy::set("learner.gamma", USUAL_GAMMA, "at 1, a detour costs nothing")]
        } else if setup.flag("learner.deterministic") == Some(true)
            && self.truncated_share()? <= 0.5
        {
            let why = "its likeliest actions form a loop, which drawing them gets out of";
            vec![Remedy::set("learner.deterministic", false, why)]
        } else {
            for_poor_policy(&self.setup, self.exact)
        };
        Ok(Some(Sign { kind: "loops", message, remedies }))
    }

    fn truncated_share(&self) -> Result<f64> {
        Ok(mean(&stretch(self.curve, "truncated", 0.75, 1.0)?))
    }

    fn truncations(&self) -> Result<Option<Sign>> {
        let share = self.truncated_share()?;
        let limit = self.setup.step_limit;
        let message = format!(
            "{} of the last training episodes ran into the limit of {}",
            number::percent(share),
            number::counted(limit, "step")
        );
        let why = "give an episode time to find the end";
        let remedy = Remedy::set("env.max_steps", limit.saturating_mul(10), why);
        Ok((share > 0.5).then(|| Sign::new("time-outs", message, remedy)))
    }

    fn evaluated_trend(&self) -> Result<Option<Trend>> {
        self.evaluations.map_or(Ok(None), |log| Trend::of(log, 0.35, 0.7))
    }

    fn still_improving(&self) -> Result<Option<Sign>> {
        let Some(trained) = Trend::of(self.curve, 0.5, 0.75)? else { return Ok(None) };
        let first = mean(&stretch(self.curve, "mean_return", 0.0, 0.1)?);
        let least = LEAST_GAIN * trained.last.abs().min((trained.last - first).abs());
        let message = match self.evaluated_trend()? {
            // The training return also rises for no better reason than that exploration fades.
            evaluated if trained.rises_by(least) && evaluated.iter().all(|of| of.gain() > 0.0) => {
                format!("the return was still rising at the end, {trained}")
            }
            Some(evaluated) if evaluated.rises_by(LEAST_GAIN * evaluated.last.abs()) => {
                format!("the evaluations were still rising at the end, {evaluated}")
            }
            _ => return Ok(None),
        };
        Ok(Some(Sign::new("still-improving", message, self.setup.go_on())))
    }

    fn stuck(&self, exact: &Exact) -> Result<Sign> {
        let steps = number::short(exact.expected_steps);
        let (short, column, measure) = match exact.shortest_route {
            Some(route) => {
                (format!("takes {steps} steps where {route} do"), "mean_steps", "length")
            }
            None => {
                let gap = number::short(exact.gap);
                (format!("is {gap} below the optimum"), "mean_return", "return")
            }
        };
        for (log, what) in [(self.evaluations, "evaluated"), (Some(self.curve), "training")] {
            let Some(log) = log else { continue };
            let before = stretch(log, column, 0.5, 0.75)?;
            let last = stretch(log, column, 0.75, 1.0)?;
            if before.len().min(last.len()) >= LEAST_ROWS {
                // A few evaluations that loop would swamp a mean.
                let [before, last] = [before, last].map(|values| number::short(median(values)));
                let message = format!(
                    "the policy {short}, with no clear gain at the end: the median {what} \
                     {measure} was {before} in the third quarter, and {last} in the last"
                );
                return Ok(Sign {
                    kind: "stuck",
                    message,
                    remedies: for_poor_policy(&self.setup, self.exact),
                });
            }
        }
        let message = format!("the policy {short}, and its logs are too short to show a trend");
        Ok(Sign::new("too-short", message, self.setup.train_longer()))
    }
}
