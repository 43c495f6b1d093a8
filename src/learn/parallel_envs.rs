//! The further environments of a learner that steps several side by side.

use crate::base::error::Result;
use crate::base::seed::Stream;
use crate::env::any::{Advance, AnyEnv};
use crate::env::rules::Action;
use crate::env::simulator::Status;
use crate::policy::state::State;
use crate::policy::tensor::{Tensor, Tensors, misfit};

pub(super) const PREFIX: &str = "parallel.";
const BEGINNINGS: &str = "parallel.beginnings";
const ACTIONS: &str = "parallel.actions";

/// An episode is its seed and its actions, so a checkpoint holds those, and needs nothing of the
/// environment's own state.
struct Lane {
    env: Box<dyn AnyEnv>,
    key: Vec<u64>,
    /// Its episode's number among those of all lanes, and the run's steps when that began.
    beginning: [u64; 2],
    actions: Vec<u32>,
}

impl Lane {
    fn new(like: &dyn AnyEnv) -> Self {
        Self { env: like.fork(), key: like.blank_key(), beginning: [0; 2], actions: Vec::new() }
    }

    fn begin(&mut self, run_seed: u64, beginning: [u64; 2]) {
        let [number, steps] = beginning;
        self.env.follow_training(steps);
        self.env.reset(Stream::ParallelEpisode.seed(run_seed, number));
        self.env.write_key(&mut self.key);
        self.beginning = beginning;
        self.actions.clear();
    }

    fn advance(&mut self, action: Action) -> Result<Advance> {
        let advance = self.env.advance(action, &mut self.key)?;
        self.actions.push(action as u32);
        Ok(advance)
    }
}

#[derive(Default)]
pub(crate) struct ParallelEnvs {
    run_seed: u64,
    lanes: Vec<Lane>,
    /// The episodes that all have begun.
    begun: u64,
}

impl ParallelEnvs {
    pub fn new(run_seed: u64) -> Self {
        Self { run_seed, ..Self::default() }
    }

    /// Sees that there are `count`, each in a running episode. `steps` are those of the run so far.
    pub fn run(&mut self, count: usize, like: &dyn AnyEnv, steps: u64) {
        for index in 0..count {
            let is_new = index == self.lanes.len();
            if is_new {
                self.lanes.push(Lane::new(like));
            }
            let lane = &mut self.lanes[index];
            if is_new || lane.env.status() != Status::Running {
                lane.begin(self.run_seed, [self.begun, steps]);
                self.begun += 1;
            }
        }
    }

    pub fn state(&self, index: usize) -> State<'_> {
        let lane = &self.lanes[index];
        let is_terminal = lane.env.status() == Status::Terminated;
        State { inner: &*lane.env, key: if is_terminal { &[] } else { &lane.key } }
    }

    pub fn advance(&mut self, index: usize, action: Action) -> Result<Advance> {
        self.lanes[index].advance(action)
    }

    pub fn save(&self) -> Tensors {
        if self.lanes.is_empty() {
            return Tensors::default();
        }
        let row = |lane: &Lane| [lane.beginning[0], lane.beginning[1], lane.actions.len() as u64];
        let actions: Vec<u32> = self.lanes.iter().flat_map(|lane| lane.actions.clone()).collect();
        Tensors::default()
            .with(BEGINNINGS, Tensor::of_rows(self.lanes.iter().map(row).collect()))
            .with_array(ACTIONS, &[actions.len()], actions)
    }

    /// Plays each episode again, up to where it was.
    pub fn load(&mut self, tensors: &Tensors, like: &dyn AnyEnv) -> Result<()> {
        if !tensors.0.contains_key(BEGINNINGS) {
            return Ok(());
        }
        let mut actions = tensors.elements::<u32>(ACTIONS)?;
        for &[number, steps, played] in tensors.get::<u64>(BEGINNINGS)?.as_chunks().0 {
            let mut lane = Lane::new(like);
            lane.begin(self.run_seed, [number, steps]);
            for _ in 0..played {
                lane.advance(actions.next().ok_or_else(|| misfit(ACTIONS))? as Action).map_err(
                    |error| error.fix("to be resumed, an environment must repeat from its seed"),
                )?;
            }
            self.lanes.push(lane);
            self.begun = self.begun.max(number.saturating_add(1));
        }
        Ok(())
    }
}
