//! TD learning on afterstates over an n-tuple network (Szubert and Jaśkowski, 2014).
//!
//! The network holds V(afterstate): the return still to come once a move is made. A move is
//! worth its own reward plus V of its afterstate. This is the tuned loop; td0.rs has the plain one.

mod features;
mod lookahead;
mod network;
mod phase;
#[allow(unsafe_code)]
pub(super) mod raw;
mod staging;
#[cfg(test)]
mod td0;
pub(crate) mod tdl;
mod window;

use std::sync::Arc;

use rand::Rng as _;

use super::cutoff::Cutoff;
use super::explore::Best;
use super::tensor::Tensors;
use super::{Basics, Family, Kind, Learner, Rates, discount};
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::base::settings::{Key, Settings};
use crate::env::capability::{Cells, ILLEGAL, Policy, Rater, Valuation};
use crate::env::rules::{Move, no_legal_action};
use crate::env::simulator::{Env, Simulator, Status};
use features::Board;
use lookahead::Lookahead;
use network::Network;
use phase::{Phase, Phases};
use window::{Visit, Window};

pub(crate) const KIND: Kind = Kind {
    name: "td-ntuple",
    about: "TD on afterstates, over a network of n-tuples",
    family: Family::Ntuple,
    keys: &[
        Key::new("tuples", "named sets such as \"4x6\" or \"4x6+5x4\", or lists of cells"),
        phase::LAMBDA,
        phase::WINDOW,
        phase::COHERENCE,
        phase::RESTARTS,
        Key::new("reward", "given (the default), or steps: learn to last, at 1 for each step"),
        Key::new("output", "linear, or tanh (the default in games) for values between -1 and 1"),
        Key::new("downgrade", "close the gaps between cell values from this one up; 8 is tile 256"),
        Key::new("stages", "where new sets of weights begin, such as [16384, 24576]"),
        Key::new("promote", "whether a stage's weights start from the stage before; default true"),
        Key::new("phases", "later settings, such as [{ from = 0.9, alpha = 1, coherence = true }]"),
    ],
    defaults: "",
    meaning: &["tuples", "output", "reward", "downgrade", "stages", "promote", "init"],
};

/// What is left of an episode must be this long to be worth playing again.
const SHORTEST_RESTART: usize = 20;

/// What all threads of a run share.
struct Model {
    network: Network,
    valuation: Valuation,
    phases: Phases,
}

struct AfterstateTd<R: Cells> {
    model: Arc<Model>,
    lookahead: Lookahead<R>,
    window: Window,
    /// The states since the last start, if there will be a restart.
    history: Vec<R::State>,
}

pub(crate) fn build<R: Cells>(
    rules: &R,
    _: &Kind,
    basics: Basics,
    settings: &mut Settings,
) -> Result<Box<dyn Learner<R>>> {
    let counts_steps = settings.choice("reward", &[("given", false), ("steps", true)])?;
    let valuation = Valuation { gamma: basics.gamma, counts_steps };
    let phases = Phases::read(settings, basics.horizon)?;
    let network = Network::read(&Board::of(rules), settings, &basics, phases.use_coherence())?;
    Ok(AfterstateTd::sharing(rules, Arc::new(Model { network, valuation, phases })))
}

pub(super) fn is_squashed(settings: &mut Settings) -> Result<bool> {
    Ok(settings.layer("output").is_some()
        && settings.choice("output", &[("linear", false), ("tanh", true)])?)
}

impl<R: Cells> AfterstateTd<R> {
    fn sharing(rules: &R, model: Arc<Model>) -> Box<dyn Learner<R>> {
        let lookahead = Lookahead::new(rules, &model.network);
        Box::new(Self { model, lookahead, window: Window::default(), history: Vec::new() })
    }

    /// Plays to the end of the episode, and learns on the way.
    #[inline(never)]
    fn play_out(
        &mut self,
        env: &mut Simulator<R>,
        phase: &Phase,
        rates: Rates,
        rng: &mut Rng,
        cutoff: &mut Cutoff<'_>,
    ) -> Result<()> {
        raw::at_full_speed(
            #[inline(always)]
            || self.play_out_inline(env, phase, rates, rng, cutoff),
        )
    }

    #[inline(always)]
    fn play_out_inline(
        &mut self,
        env: &mut Simulator<R>,
        phase: &Phase,
        rates: Rates,
        rng: &mut Rng,
        cutoff: &mut Cutoff<'_>,
    ) -> Result<()> {
        let Self { model, lookahead, window, history } = self;
        let (network, valuation) = (&model.network, model.valuation);
        let alpha = phase.alpha.unwrap_or(rates.alpha);
        let mut last: Option<Visit> = None;
        history.clear();
        loop {
            lookahead.prepare(env.rules(), env.state(), network, valuation);
            // Learning here fills the wait for the weights.
            if window.visits.len() >= phase.window {
                window.learn(network, phase, alpha)?;
            }
            let best = Best::of(lookahead.rate(network));
            if best.value == ILLEGAL {
                return Err(no_legal_action());
            }
            // The target is the best next move, so exploring does not lower what is learned.
            window.visits.extend(last.map(|visit| Visit { best_next: best.value, ..visit }));
            // A time-out is not an ending: the state it stops in has kept its value.
            if env.status() == Status::Truncated {
                break;
            }
            if phase.restarts > 0 {
                history.push(env.state().clone());
            }
            let action = rates.exploration.choose(lookahead.values(), best, rng)?;
            let (made, selected) = lookahead.chosen(action, network);
            let was_rivals_turn = env.rules().is_rivals_turn(env.state());
            let step = env.complete(made);
            if cutoff.cuts_step() {
                break;
            }
            let Move::Continue(reward, _) = made else { break };
            window.begin_visit(selected);
            let (move_reward, worth) = (valuation.of_move(*reward), lookahead.values()[action]);
            last = Some(Visit {
                move_reward,
                value: worth - move_reward,
                was_greedy: worth == best.value,
                chance_reward: valuation.of_chance(step.reward),
                discount: discount(valuation.gamma, was_rivals_turn, env),
                best_next: 0.0,
            });
            if step.status == Status::Terminated {
                window.visits.extend(last);
                break;
            }
        }
        window.learn(network, phase, alpha)
    }
}

impl<R: Cells> Learner<R> for AfterstateTd<R> {
    /// Restarts (Matsuzaki, 2017) spend more steps on late positions, which are hard and rare.
    fn learn_episode(
        &mut self,
        env: &mut Simulator<R>,
        rates: Rates,
        rng: &mut Rng,
        cutoff: &mut Cutoff<'_>,
    ) -> Result<()> {
        let phase = self.model.phases.at(rates.done);
        self.play_out(env, &phase, rates, rng, cutoff)?;
        let mut steps_before = 0;
        for _ in 0..phase.restarts {
            let halfway = self.history.len() / 2;
            if halfway < SHORTEST_RESTART || cutoff.is_cut {
                break;
            }
            steps_before += halfway as u64;
            let mut again = env.branch(self.history[halfway].clone(), steps_before, rng.next_u64());
            self.play_out(&mut again, &phase, rates, rng, cutoff)?;
        }
        Ok(())
    }

    fn alpha(&self, rates: Rates) -> f64 {
        self.model.phases.at(rates.done).alpha.unwrap_or(rates.alpha)
    }

    fn colleague(&self, rules: &R) -> Option<Box<dyn Learner<R>>> {
        Some(Self::sharing(rules, Arc::clone(&self.model)))
    }

    fn save(&self) -> Tensors {
        self.model.network.save()
    }

    fn load(&mut self, tensors: &Tensors) -> Result<()> {
        self.model.network.load(tensors)
    }

    fn save_progress(&self) -> Tensors {
        self.model.network.save_sums()
    }

    fn load_progress(&mut self, tensors: &Tensors) -> Result<()> {
        self.model.network.load_sums(tensors)
    }

    fn most_bytes(&self) -> u64 {
        self.model.network.bytes()
    }
}

struct NetworkRater<'a, R: Cells> {
    model: &'a Model,
    /// Made at the first move, when the rules are at hand.
    lookahead: Option<Lookahead<R>>,
}

impl<R: Cells> Rater<R> for NetworkRater<'_, R> {
    fn rate(&mut self, rules: &R, state: &R::State, _: u64, values: &mut [f64]) {
        let Model { network, valuation, .. } = self.model;
        let lookahead = self.lookahead.get_or_insert_with(|| Lookahead::new(rules, network));
        lookahead.prepare(rules, state, network, *valuation);
        values.copy_from_slice(lookahead.rate(network));
    }
}

impl<R: Cells> Policy<R> for AfterstateTd<R> {
    fn rater(&self) -> Box<dyn Rater<R> + '_> {
        Box::new(NetworkRater { model: &self.model, lookahead: None })
    }

    fn valuation(&self) -> Valuation {
        self.model.valuation
    }
}

#[cfg(test)]
mod tests;
