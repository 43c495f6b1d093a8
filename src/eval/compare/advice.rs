//! Notes on a comparison over training seeds.

use super::Comparison;
use crate::base::number;
use crate::base::text::printable;
use crate::eval::evaluation::{RETURN, STEPS};
use crate::eval::objective::Objective;
use crate::stats::interval::{FEW_SAMPLES, Verdict};
use crate::stats::seeds::{seeds_for_any_verdict, seeds_needed};

const USUAL_SEEDS: usize = 10;
const HOPELESS_SEEDS: f64 = 1000.0;
/// A note names this many settings, and counts the rest.
const MAX_NAMED: usize = 5;

impl Comparison {
    /// Whether the best setting is known, and if not what it would take.
    pub(crate) fn seed_advice(&self) -> Option<String> {
        let settings: Vec<usize> = self
            .ranking
            .iter()
            .map(|rank| rank.index)
            .filter(|&index| self.agents[index].seeds.is_some())
            .collect();
        let fewest = settings.iter().map(|&index| self.agents[index].runs(RETURN).len()).min()?;
        let tests = self.pairs.len() * if self.objective == Objective::FewestSteps { 2 } else { 1 };
        let least = seeds_for_any_verdict(tests);
        let is_open = self.pairs.iter().any(|pair| pair.verdict == Verdict::Undecided);
        let trouble = if fewest < least && is_open {
            Some("even the clearest difference may get no verdict")
        } else {
            (fewest < FEW_SAMPLES).then_some("an interval says little")
        };
        if let Some(trouble) = trouble {
            let enough = least.max(USUAL_SEEDS);
            return Some(format!(
                "more seeds are needed: with {fewest}, {trouble}; raise `sweep.seeds` to {enough} or more"
            ));
        }
        let &[best, second, ..] = &settings[..] else { return None };
        let pair = self.pair(best, second);
        let measure = if pair.by_steps { STEPS } else { RETURN };
        let [ours, theirs] = [best, second].map(|index| self.agents[index].runs(measure));
        let [best, second] = [best, second].map(|index| printable(&self.agents[index].agent));
        match seeds_needed(ours, theirs) {
            _ if pair.verdict != Verdict::Undecided => None,
            needed @ ..HOPELESS_SEEDS => Some(format!(
                "more seeds are needed to tell {best} from {second}: if the difference is real, about {} each",
                needed.max(2.0 * fewest as f64)
            )),
            _ => Some(format!(
                "{best} and {second} are so near that even {HOPELESS_SEEDS} seeds may not tell them apart"
            )),
        }
    }

    /// The settings with policies that never end an episode, such as those that loop.
    pub(crate) fn truncations(&self) -> Option<String> {
        let mut named = Vec::new();
        for agent in self.ranking.iter().map(|rank| &self.agents[rank.index]) {
            let Some(seeds) = &agent.seeds else { continue };
            let endless = seeds.truncated.iter().filter(|&&share| share == 1.0).count();
            if endless > 0 {
                named.push(format!("{endless} of {} for {}", seeds.truncated.len(), agent.agent));
            }
        }
        if named.len() > MAX_NAMED {
            let rest = named.drain(MAX_NAMED..).count();
            named.push(format!("and some for {}", number::counted(rest as u64, "more setting")));
        }
        let what =
            "some policies were truncated in every episode, and so loop, unless the aim is to last";
        (!named.is_empty()).then(|| format!("{what}: {}", named.join("; ")))
    }
}
