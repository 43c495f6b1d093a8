//! Training trials with no folder: each gives the rows of its curve, and nothing else.

use ndarray::ArrayView2;

use super::trials::MemoryShare;
use crate::base::deadline::interrupted;
use crate::base::error::{ErrorKind, Result};
use crate::eval::tally::Tally;
use crate::lab::Lab;
use crate::lab::config::Config;
use crate::lab::experiment::Experiment;
use crate::lab::trainer::Stretch;
use crate::learn::schedule::Counts;
use crate::store::checkpoint::Timetable;
use crate::store::columns::TOTAL_RETURN;

/// Is given a trial's seed, and its log or why it failed.
type TakeTrial<'a> = &'a mut dyn FnMut(u64, Result<ArrayView2<'_, f64>>);

/// The experiment of one setting, which is used again for each seed.
pub(crate) struct InMemory<'a> {
    config: &'a Config,
    pub experiment: Experiment<'a>,
    /// Of a log. The first two are `episodes` and `steps`.
    pub columns: Vec<String>,
}

impl Lab {
    pub(crate) fn in_memory<'a>(
        &'a self,
        config: &'a Config,
        share: Option<MemoryShare>,
    ) -> Result<InMemory<'a>> {
        let experiment = self.experiment_sharing(config, share)?;
        let usual = ["episodes", "steps", TOTAL_RETURN, "mean_return", "mean_steps", "truncated"];
        let mut columns = usual.map(str::to_owned).to_vec();
        columns.extend(experiment.environment.problem.metric_names());
        columns.extend(experiment.trainer.measured_columns().into_iter().map(str::to_owned));
        Ok(InMemory { config, experiment, columns })
    }
}

impl InMemory<'_> {
    /// Each trial learns and logs what a run with its seed does.
    pub fn train_each(&mut self, seeds: &[u64], take: TakeTrial<'_>) -> Result<()> {
        let mut rows = Vec::new();
        let width = self.columns.len();
        for &seed in seeds {
            rows.clear();
            match self.experiment.restart(self.config, seed).and_then(|()| self.train(&mut rows)) {
                Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
                Err(error) => take(seed, Err(error)),
                Ok(()) => {
                    let log = ArrayView2::from_shape((rows.len() / width, width), &rows);
                    take(seed, Ok(log.expect("each row has every column")));
                }
            }
        }
        Ok(())
    }

    fn train(&mut self, rows: &mut Vec<f64>) -> Result<()> {
        let Experiment { trainer, plan, environment, .. } = &mut self.experiment;
        let deadline = environment.deadline();
        let halt = deadline.stop_flag();
        let mut timetable = Timetable::new(plan);
        let mut block = Tally::new(environment.problem.metric_names().len());
        let mut done = Counts::default();
        let mut total_return = 0.0;
        while !plan.budget.is_counted_out(done) {
            let episodes = timetable.next_log.min(plan.budget.counts.episodes);
            let until = Counts { episodes, ..plan.budget.counts };
            trainer.train(plan, &mut done, Stretch { until, pause: halt, halt }, &mut block)?;
            if deadline.is_stopped() {
                return Err(interrupted());
            }
            timetable.take_log(plan, done);
            total_return += block.total_reward;
            rows.extend([done.episodes as f64, done.steps as f64, total_return]);
            block.push_means(rows);
            trainer.end_row(rows);
            block.clear();
        }
        Ok(())
    }
}
