//! Prioritized sweeping (Moore and Atkeson, 1993): count what followed each action, and after
//! every step redo the values that those counts show to be most wrong.

use std::collections::BinaryHeap;

use super::table::Table;
use super::{Experience, Method};
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::base::settings::{Key, Settings};
use crate::env::capability::{Keyed, highest};
use crate::learn::tensor::{Tensor, Tensors, misfit};

pub(super) const KEYS: &[Key] = &[
    Key::new("planning_steps", "values redone from the model after each step; default 10"),
    Key::new("threshold", "a value that is wrong by no more than this is left; default 1e-9"),
];

/// Room for one link of the model in both directions, in lists that double as they grow.
const LINK_BYTES: u64 = 96;

/// What one action in one state has led to.
#[derive(Clone, Default)]
struct Record {
    tries: f64,
    total_reward: f64,
    /// Rows of the table, and how often each followed. Endings are the rest of the tries. In
    /// self-play, the count is negative where the turn has passed.
    successors: Vec<(usize, f64)>,
    /// How wrong the value was when it was queued; 0 if it is not in the queue.
    priority: f64,
}

pub(super) struct Sweeping {
    planning_steps: u64,
    threshold: f64,
    /// By entry of the table.
    model: Vec<Record>,
    /// By row, the entries that have led to it.
    predecessors: Vec<Vec<usize>>,
    /// Priorities by their bits, which sort as positive numbers do, and entries. An item is stale
    /// if its entry's priority has changed since.
    queue: BinaryHeap<(u64, usize)>,
}

impl Sweeping {
    pub fn read(settings: &mut Settings) -> Result<Self> {
        Ok(Self {
            planning_steps: settings.count("planning_steps", 10, 0..=1_000_000)?,
            threshold: settings.number("threshold", 1e-9, 0.0..=f64::MAX)?,
            model: Vec::new(),
            predecessors: Vec::new(),
            queue: BinaryHeap::new(),
        })
    }

    fn record<R: Keyed>(&mut self, table: &mut Table<R>, step: Experience) -> Result<()> {
        self.grow_to(table);
        if let Some(next) = step.next {
            match self.model[step.entry].successors.iter_mut().find(|known| known.0 == next.row) {
                Some((_, count)) => *count += step.gamma.signum(),
                None => self.link(table, step.entry, next.row, step.gamma.signum())?,
            }
        }
        self.model[step.entry].tries += 1.0;
        self.model[step.entry].total_reward += step.reward;
        Ok(())
    }

    fn grow_to<R: Keyed>(&mut self, table: &Table<R>) {
        self.model.resize(table.entries().len(), Record::default());
        self.predecessors.resize(table.row_of_entry(self.model.len()), Vec::new());
    }

    fn link<R: Keyed>(
        &mut self,
        table: &mut Table<R>,
        entry: usize,
        row: usize,
        count: f64,
    ) -> Result<()> {
        table.reserve(LINK_BYTES)?;
        let (record, predecessors) = self
            .model
            .get_mut(entry)
            .zip(self.predecessors.get_mut(row))
            .ok_or_else(|| misfit("links"))?;
        record.successors.push((row, count));
        predecessors.push(entry);
        Ok(())
    }

    /// What the model says that an entry is worth.
    fn target<R: Keyed>(&self, table: &Table<R>, entry: usize, gamma: f64) -> f64 {
        let Record { tries, total_reward, successors, .. } = &self.model[entry];
        let future = successors.iter().map(|&(row, count)| count * highest(table.values(row)));
        (total_reward + gamma.abs() * future.sum::<f64>()) / tries
    }

    /// Moves an entry toward its target, and queues what that leaves wrong.
    fn update<R: Keyed>(
        &mut self,
        table: &mut Table<R>,
        entry: usize,
        step: Experience,
    ) -> Result<()> {
        let row = table.row_of_entry(entry);
        let worth_before = highest(table.values(row));
        table.nudge(entry, self.target(table, entry, step.gamma), step.alpha)?;
        self.model[entry].priority = 0.0;
        if step.alpha < 1.0 {
            self.enqueue(table, entry, step.gamma);
        }
        if highest(table.values(row)) != worth_before {
            for index in 0..self.predecessors[row].len() {
                self.enqueue(table, self.predecessors[row][index], step.gamma);
            }
        }
        Ok(())
    }

    fn enqueue<R: Keyed>(&mut self, table: &Table<R>, entry: usize, gamma: f64) {
        let priority = (self.target(table, entry, gamma) - table.entries()[entry]).abs();
        if priority > self.threshold.max(self.model[entry].priority) {
            self.model[entry].priority = priority;
            self.queue.push((priority.to_bits(), entry));
        }
        if self.queue.len() > 2 * self.model.len() {
            self.rebuild_queue();
        }
    }

    fn rebuild_queue(&mut self) {
        let queued = self.model.iter().enumerate().filter(|(_, record)| record.priority > 0.0);
        self.queue = queued.map(|(entry, record)| (record.priority.to_bits(), entry)).collect();
    }

    fn most_wrong(&mut self) -> Option<usize> {
        std::iter::from_fn(|| self.queue.pop())
            .find(|&(priority, entry)| self.model[entry].priority.to_bits() == priority)
            .map(|(_, entry)| entry)
    }
}

impl Method for Sweeping {
    const IS_LOCAL: bool = false;
    const BYTES_PER_VALUE: usize = 2 * (size_of::<Record>() + 2 * size_of::<(u64, usize)>());
    const LIKELY_EXTRA_BYTES: u64 = 8 * LINK_BYTES;

    fn save(&self) -> Tensors {
        let records =
            self.model.iter().map(|record| [record.tries, record.total_reward, record.priority]);
        let links = self.model.iter().enumerate().flat_map(|(entry, record)| {
            record
                .successors
                .iter()
                .map(move |&(row, count)| [entry as u64, row as u64, count as i64 as u64])
        });
        Tensors::default()
            .with("model", Tensor::of_rows(records.collect()))
            .with("links", Tensor::of_rows(links.collect()))
    }

    fn load<R: Keyed>(&mut self, table: &mut Table<R>, tensors: &Tensors) -> Result<()> {
        let record = |&[tries, total_reward, priority]: &[f64; 3]| Record {
            tries,
            total_reward,
            priority,
            successors: Vec::new(),
        };
        self.model = tensors.get("model")?.as_chunks().0.iter().map(record).collect();
        self.grow_to(table);
        for &[entry, row, count] in tensors.get::<u64>("links")?.as_chunks().0 {
            self.link(table, entry as usize, row as usize, count as i64 as f64)?;
        }
        self.rebuild_queue();
        Ok(())
    }

    fn learn<R: Keyed>(
        &mut self,
        table: &mut Table<R>,
        step: Experience,
        _: &mut Rng,
    ) -> Result<()> {
        self.record(table, step)?;
        self.update(table, step.entry, step)?;
        for _ in 0..self.planning_steps {
            let Some(entry) = self.most_wrong() else { break };
            self.update(table, entry, step)?;
        }
        Ok(())
    }
}
