//! progress.csv: a row for each time that the logger wrote, with a gap wherever it had nothing new.

use std::path::Path;

use ndarray::{Array1, ArrayView1, Axis};

use crate::base::error::{Error, Place, Result};
use crate::base::text::Text;
use crate::store::log::{Layout, Log};

const STEPS: &str = "time/total_timesteps";
const EVAL_RETURN: &str = "eval/mean_reward";
pub(super) const LAYOUT: Layout =
    Layout { telling: &[STEPS], usual: &[STEPS, "rollout/ep_rew_mean"] };

/// Our name for a column, its own, and the factor between them.
type Renaming = (&'static str, &'static str, f64);

const TRAINING: [Renaming; 12] = [
    ("mean_return", "rollout/ep_rew_mean", 1.0),
    ("mean_steps", "rollout/ep_len_mean", 1.0),
    ("success", "rollout/success_rate", 1.0),
    ("epsilon", "rollout/exploration_rate", 1.0),
    ("alpha", "train/learning_rate", 1.0),
    ("policy_loss", "train/policy_gradient_loss", 1.0),
    ("policy_loss", "train/policy_loss", 1.0),
    ("value_loss", "train/value_loss", 1.0),
    ("entropy", "train/entropy_loss", -1.0),
    ("kl", "train/approx_kl", 1.0),
    ("clip_fraction", "train/clip_fraction", 1.0),
    ("explained_variance", "train/explained_variance", 1.0),
];
/// Only DQN's is a loss of TD errors. PPO's is the sum of all its terms.
const TD_LOSS: Renaming = ("td_loss", "train/loss", 1.0);
const EVALUATION: [Renaming; 3] = [
    ("mean_return", EVAL_RETURN, 1.0),
    ("mean_steps", "eval/mean_ep_length", 1.0),
    ("success", "eval/success_rate", 1.0),
];

pub(super) fn training(file: &Path, columns: &[String]) -> Result<Log> {
    let mut log = Log::parse_as(Text::read(file)?, &LAYOUT)?;
    if columns.iter().any(|column| ["mean_return", "mean_steps", "success"].contains(&&**column)) {
        log.note(0, "its means are over many past episodes (100 by default), and so lag behind");
    }
    let mut renamings = TRAINING.to_vec();
    renamings.extend((!log.has("train/value_loss")).then_some(TD_LOSS));
    renamed(log, &renamings, file)
}

/// `None` if it has none.
pub(super) fn evaluations(file: &Path) -> Result<Option<Log>> {
    let log = Log::parse_as(Text::read(file)?, &LAYOUT)?;
    log.has(EVAL_RETURN).then(|| renamed(log, &EVALUATION, file)).transpose()
}

/// With our columns before its own, which keep their names.
fn renamed(mut log: Log, renamings: &[Renaming], file: &Path) -> Result<Log> {
    let rows = rows_with_steps(&mut log)?;
    let column = |name: &str| Ok(log.with_gaps(name)?.select(Axis(0), &rows));
    let optional = |name: &str| -> Result<_> { log.has(name).then(|| column(name)).transpose() };
    let steps = column(STEPS)?;
    let mut columns = Vec::new();
    if let Some(episodes) = optional("time/episodes")? {
        columns.extend(running_total(episodes, steps.view()).map(|all| ("episodes", all)));
    }
    columns.push(("steps", steps.clone()));
    if let Some(mut seconds) = optional("time/time_elapsed")? {
        // The time is cut to whole seconds, and the rate tells the rest.
        for (row, rate) in optional("time/fps")?.into_iter().flatten().enumerate() {
            if seconds[row].is_finite() && rate > 0.0 {
                seconds[row] = (steps[row] / rate).clamp(seconds[row], seconds[row] + 1.0);
            }
        }
        columns.extend(running_total(seconds, steps.view()).map(|all| ("seconds", all)));
    }
    for &(ours, theirs, factor) in renamings {
        columns.extend(optional(theirs)?.map(|values| (ours, values * factor)));
    }
    for name in log.column_names() {
        columns.extend(column(name).ok().map(|values| (name, values)));
    }
    Ok(Log::of_columns(&columns, Place::whole(file.display()), log.notes().to_vec()))
}

fn rows_with_steps(log: &mut Log) -> Result<Vec<usize>> {
    let steps = log.with_gaps(STEPS)?;
    let (rows, others): (Vec<usize>, Vec<usize>) =
        (0..steps.len()).partition(|&row| !steps[row].is_nan());
    if let Some(&[_, row]) = rows.array_windows().find(|&&[above, row]| steps[row] < steps[above]) {
        return Err(Error::input(format!("`{STEPS}` falls here, but it is a running total"))
            .fix("sort the rows by it, or if a second training begins here, give that a file of its own")
            .at(log.place(row)));
    }
    if let Some(&row) = others.first() {
        log.note(row, &format!("rows without `{STEPS}` are left out: {}", others.len()));
    }
    Ok(rows)
}

/// An evaluation's row has steps but no other count, so gaps are interpolated by the steps. A count
/// that begins again is added to the one before. `None` if it is all gaps.
fn running_total(mut counts: Array1<f64>, steps: ArrayView1<'_, f64>) -> Option<Array1<f64>> {
    let mut known = (0.0, 0.0);
    let mut first_gap = 0;
    let mut earlier = 0.0;
    for row in 0..counts.len() {
        if counts[row].is_nan() {
            continue;
        }
        let (known_steps, known_count) = known;
        if counts[row] < (known_count - earlier) / 2.0 {
            earlier = known_count;
        }
        let count = (counts[row] + earlier).max(known_count);
        for gap in first_gap..row {
            let share = (steps[gap] - known_steps) / (steps[row] - known_steps).max(1.0);
            counts[gap] = known_count + share * (count - known_count);
        }
        counts[row] = count;
        known = (steps[row], count);
        first_gap = row + 1;
    }
    let (known_steps, known_count) = known;
    for gap in first_gap..counts.len() {
        counts[gap] = known_count * (steps[gap] / known_steps.max(1.0)).max(1.0);
    }
    (first_gap > 0).then_some(counts)
}
