//! When training pauses to log, to evaluate and to look at the clock. All of it goes by counts,
//! so a seed gives the same rows on any machine.

use crate::lab::plan::Plan;
use crate::learn::schedule::{Counts, Unit};
use crate::store::checkpoint::Timetable;

/// About a millisecond of the fastest learner.
const STEPS_BETWEEN_CLOCK_READS: u64 = 1 << 14;
/// The first this many rows and evaluations come at full rate. Later gaps widen to a hundredth of
/// what came before, so that logs grow with the logarithm of a run's length.
const RESOLUTION: u64 = 200;

/// Threads wait for each other at a pause, so they pause seldom: after a hundredth of the steps so
/// far, but at most this many each.
const MOST_STEPS_PER_THREAD: u64 = 1 << 19;

impl Timetable {
    pub fn new(plan: &Plan) -> Self {
        Self {
            next_log: next_log(plan.log_every, 0),
            next_evaluation: next_evaluation(plan.eval_every, 0),
        }
    }

    /// The counts at either of which there is something to do.
    pub fn next_pause(&self, plan: &Plan, done: Counts, threads: usize) -> Counts {
        let evaluation =
            |unit: Unit| if unit == plan.eval_unit { self.next_evaluation } else { u64::MAX };
        let (log, stretch) = match (threads as u64, plan.log_every) {
            (1, _) => (self.next_log, STEPS_BETWEEN_CLOCK_READS),
            (threads, every) => (
                if every == 0 { u64::MAX } else { self.next_log },
                (done.steps / 100).clamp(threads * 1000, threads * MOST_STEPS_PER_THREAD),
            ),
        };
        Counts {
            episodes: log.min(evaluation(Unit::Episode)).min(plan.budget.counts.episodes),
            steps: (done.steps + stretch).min(evaluation(Unit::Step)).min(plan.budget.counts.steps),
        }
    }

    /// Whether a row is due; if so, the next is scheduled.
    pub fn take_log(&mut self, plan: &Plan, done: Counts) -> bool {
        let is_due = done.episodes >= self.next_log;
        if is_due {
            self.next_log = next_log(plan.log_every, done.episodes);
        }
        is_due
    }

    /// Whether an evaluation is due; if so, the next is scheduled.
    pub fn take_evaluation(&mut self, plan: &Plan, done: Counts) -> bool {
        let count = plan.eval_unit.of(done);
        let is_due = count >= self.next_evaluation;
        if is_due {
            self.next_evaluation = next_evaluation(plan.eval_every, count);
        }
        is_due
    }
}

fn next_log(every: u64, episodes: u64) -> u64 {
    next_multiple(episodes, if every > 0 { every } else { round_down(episodes / RESOLUTION * 2) })
}

fn next_evaluation(every: u64, count: u64) -> u64 {
    next_multiple(count, every.saturating_mul(round_down(count / every / RESOLUTION * 2)))
}

fn next_multiple(count: u64, step: u64) -> u64 {
    (count / step + 1).saturating_mul(step)
}

/// The largest of 1, 2, 5, 10, 20, 50 and so on that is at most `count`, and at least 1.
fn round_down(count: u64) -> u64 {
    let power = 10u64.pow(count.checked_ilog10().unwrap_or(0));
    [5, 2].into_iter().find(|factor| count / power >= *factor).unwrap_or(1) * power
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows_until(end: u64, next: impl Fn(u64) -> u64) -> usize {
        std::iter::successors(Some(0), |&count| (count < end).then(|| next(count))).count() - 1
    }

    #[test]
    fn logs_stay_small_however_long_the_run() {
        assert_eq!(rows_until(100, |episodes| next_log(0, episodes)), 100);
        assert!(rows_until(10_000_000, |episodes| next_log(0, episodes)) < 2000);
        assert_eq!(rows_until(10_000, |episodes| next_log(7, episodes)), 1429);
        assert_eq!(rows_until(10_000, |count| next_evaluation(100, count)), 100);
        assert!(rows_until(100_000_000, |count| next_evaluation(100, count)) < 2000);
    }
}
