//! Finite MDPs, given by their transition table: the textbook's, and a user's own.

pub(crate) mod bandit;
pub(crate) mod blackjack;
pub(crate) mod car_rental;
pub(crate) mod cliff;
pub(crate) mod gambler;
pub(crate) mod gridworld;
pub(crate) mod lake;
pub(crate) mod maximization_bias;
mod normal;
pub(crate) mod random_walk;
mod scenery;
mod scenes;
pub(crate) mod table;
pub(crate) mod taxi;
mod transitions;
mod walk;

use std::sync::OnceLock;

use super::capability::{Keyed, Listable, Rater};
use super::observed::{Observed, Space};
use super::rules::{Action, Move, Outcome, Rules};
use super::state_grid::{Gridded, StateGrid};
use crate::base::canvas::Canvas;
use crate::base::seed::Rng;
use scenery::{Sampler, Scenery};
use transitions::{Distributions, Transition};

/// The rules of any problem with numbered states, such as the lake, a grid, blackjack or a table.
pub struct Finite {
    action_count: usize,
    /// One list.
    starts: Distributions,
    /// A list for each afterstate, empty where the action that leads to it is not legal.
    moves: Distributions,
    /// Where moves share afterstates: for each state and legal action, its reward and its afterstate.
    shared: Vec<Option<(f64, usize)>>,
    sampler: Option<Sampler>,
    heuristic_values: OnceLock<Vec<f64>>,
    scenery: Box<dyn Scenery>,
}

impl Finite {
    /// `starts` are weights and states.
    fn new<S: Scenery + 'static>(
        scenery: S,
        starts: impl IntoIterator<Item = (f64, usize)>,
        mut transitions: impl FnMut(&S, usize, Action) -> Vec<Transition>,
    ) -> Self {
        let actions = scenery.action_count();
        let moves = Distributions::new(scenery.state_count() * actions, &mut |pair| {
            transitions(&scenery, pair / actions, pair % actions)
        });
        Self::assemble(Box::new(scenery), &starts.into_iter().collect::<Vec<_>>(), moves)
    }

    fn assemble(scenery: Box<dyn Scenery>, starts: &[(f64, usize)], moves: Distributions) -> Self {
        let start = |&(weight, state): &(f64, usize)| Transition::new(weight, state, 0.0, false);
        Self {
            action_count: scenery.action_count(),
            starts: Distributions::new(1, &mut |_| starts.iter().map(start).collect()),
            moves,
            shared: Vec::new(),
            sampler: scenery.sampler(),
            heuristic_values: OnceLock::new(),
            scenery,
        }
    }

    /// The evaluation behind `heuristic`: the mean of reward and heuristic value over what may follow.
    pub(crate) fn evaluate(&self, &after: &usize) -> f64 {
        let values = self.heuristic_values.get_or_init(|| self.scenery.heuristic_values());
        let value = |way: &Transition| {
            way.probability * (way.reward + if way.ended { 0.0 } else { values[way.next()] })
        };
        self.moves.list(after).iter().map(value).sum()
    }
}

/// The heuristic of a problem that has a usual way to play, but no estimate of its values.
#[derive(Clone)]
pub(crate) struct RuleOfThumb;

impl Rater<Finite> for RuleOfThumb {
    fn rate(&mut self, rules: &Finite, state: &usize, _: u64, values: &mut [f64]) {
        let chosen = rules.scenery.rule_of_thumb(*state);
        rules.each_move(state, |action, _| values[action] = f64::from(chosen == Some(action)));
    }
}

impl Rules for Finite {
    type State = usize;
    /// The state times the number of actions, plus the action; unless moves share their afterstates.
    type After = usize;

    #[inline]
    fn action_count(&self) -> usize {
        self.action_count
    }

    fn action_name(&self, action: Action) -> String {
        self.scenery.action_name(action)
    }

    fn default_step_limit(&self) -> u64 {
        self.scenery.step_limit()
    }

    #[inline]
    fn start(&self, rng: &mut Rng) -> usize {
        self.starts.draw(0, rng).next()
    }

    #[inline]
    fn act(&self, state: &usize, action: Action) -> Option<Move<Self>> {
        let pair = state * self.action_count + action;
        if !self.shared.is_empty() {
            return self.shared[pair].map(|(reward, after)| Move::Continue(reward, after));
        }
        (!self.moves.span(pair).is_empty()).then_some(Move::Continue(0.0, pair))
    }

    #[inline(always)]
    fn chance(&self, &after: &usize, rng: &mut Rng) -> Outcome<usize> {
        match &self.sampler {
            None => self.moves.draw(after, rng).outcome(),
            Some(sample) => sample(after, rng),
        }
    }

    fn draw(&self, &state: &usize) -> Canvas {
        self.scenery.draw(state)
    }

    fn metric_names(&self) -> Vec<String> {
        self.scenery.metric().map(str::to_owned).into_iter().collect()
    }

    fn achieved(&self, _: usize, &last: &usize, terminated: bool) -> bool {
        terminated && self.scenery.achieves(last)
    }
}

impl Keyed for Finite {
    type Key = [u64; 1];

    #[inline]
    fn key(&self, &state: &usize) -> [u64; 1] {
        [state as u64]
    }

    fn key_bound(&self) -> Option<u64> {
        Some(self.scenery.state_count() as u64)
    }
}

impl Listable for Finite {
    fn each_start(&self, mut visit: impl FnMut(f64, usize)) {
        self.starts.list(0).iter().for_each(|start| visit(start.probability, start.next()));
    }

    fn each_outcome(&self, &after: &usize, mut visit: impl FnMut(f64, Outcome<usize>)) {
        for way in self.moves.list(after) {
            visit(way.probability, way.outcome());
        }
    }

    fn state_estimate(&self) -> f64 {
        self.scenery.state_count() as f64
    }

    fn state_name(&self, &state: &usize) -> Option<String> {
        Some(self.scenery.state_name(state))
    }

    fn lists_mean_rewards(&self) -> bool {
        self.sampler.is_some()
    }
}

impl Gridded for Finite {
    fn grids(&self) -> Vec<StateGrid<usize>> {
        self.scenery.grids(self.starts.list(0)[0].next())
    }
}

impl Observed for Finite {
    fn space(&self) -> Space {
        self.scenery.space()
    }

    fn observe(&self, &state: &usize, observation: &mut [i32]) {
        self.scenery.observe(state, observation);
    }

    fn state_of(&self, observation: &[i32]) -> Option<usize> {
        self.scenery.state_of(observation)
    }
}

#[cfg(test)]
mod book_tests;
#[cfg(test)]
mod course_tests;
#[cfg(test)]
mod oracle;
#[cfg(test)]
mod tests;
