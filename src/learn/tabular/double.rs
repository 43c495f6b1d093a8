//! Double Q-learning (van Hasselt, 2010): one estimate picks the best next action, the other says
//! what it is worth, so that luck in one is not taken for merit.

use rand::RngExt;

use super::table::Table;
use super::{Experience, Method};
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::env::capability::Keyed;
use crate::learn::explore::Best;
use crate::learn::tensor::{Tensor, Tensors, misfit};

/// The table holds the mean of the two estimates, which is what the agent acts on.
#[derive(Default)]
pub(super) struct DoubleQ {
    estimates: [Vec<f64>; 2],
}

impl Method for DoubleQ {
    const BYTES_PER_VALUE: usize = 4 * size_of::<f64>();

    fn save(&self) -> Tensors {
        Tensors::default()
            .with("estimates", Tensor::new(&[2, self.estimates[0].len()], self.estimates.concat()))
    }

    fn load<R: Keyed>(&mut self, table: &mut Table<R>, tensors: &Tensors) -> Result<()> {
        let both = tensors.get::<f64>("estimates")?;
        let (first, second) = both.split_at(both.len() / 2);
        self.estimates = [first.to_vec(), second.to_vec()];
        if second.len() <= table.entries().len() { Ok(()) } else { Err(misfit("estimates")) }
    }

    #[inline]
    fn learn<R: Keyed>(
        &mut self,
        table: &mut Table<R>,
        step: Experience,
        rng: &mut Rng,
    ) -> Result<()> {
        for estimate in &mut self.estimates {
            estimate.extend_from_slice(&table.entries()[estimate.len()..]);
        }
        let [first, second] = &mut self.estimates;
        let (updated, other) = if rng.random() { (first, second) } else { (second, first) };
        let mut target = step.reward;
        if let Some(next) = step.next {
            let row = &updated[table.entry(next.row, 0)..table.entry(next.row + 1, 0)];
            target += step.gamma * other[table.entry(next.row, Best::of(row).action(row, rng)?)];
        }
        updated[step.entry] += step.alpha * (target - updated[step.entry]);
        table.set(step.entry, (updated[step.entry] + other[step.entry]) / 2.0)
    }
}
