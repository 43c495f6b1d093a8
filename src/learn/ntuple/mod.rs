//! TD(0) on afterstates over an n-tuple network (Szubert and Jaśkowski, 2014).
//!
//! The network holds V(afterstate): the return still to come once a move is made. A move is
//! worth its own reward plus V of its afterstate.

mod features;
mod lookahead;
mod network;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod vector;

use super::tensor::Tensors;
use super::{Basics, Family, Kind, Learner, Rates, diverged};
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::base::settings::{Key, Settings};
use crate::env::capability::{Cells, ILLEGAL, Policy, Rater};
use crate::env::rules::{Move, no_legal_action};
use crate::env::simulator::{Env, Simulator, Status};
use features::Features;
use lookahead::Lookahead;
use network::Network;

pub(crate) const KIND: Kind = Kind {
    name: "td-ntuple",
    about: "TD(0) on afterstates, over a network of n-tuples",
    family: Family::Ntuple,
    keys: &[Key::new(
        "tuples",
        "a named set such as \"4x6\", or lists of cells such as [[0, 1, 2, 3], [4, 5, 6, 7]]",
    )],
    defaults: "",
};

struct AfterstateTd<R: Cells> {
    network: Network,
    gamma: f64,
    lookahead: Lookahead<R>,
    /// The weights of the last afterstate, which await their target.
    previous: Vec<u32>,
}

pub(crate) fn build<R: Cells>(
    rules: &R,
    _: &Kind,
    basics: Basics,
    settings: &mut Settings,
) -> Result<Box<dyn Learner<R>>> {
    let network = Network::new(Features::read(rules, settings, &basics)?, basics.initial)?;
    let lookahead = Lookahead::new(rules, &network);
    let previous = vec![0; network.features.padded_len()];
    Ok(Box::new(AfterstateTd { network, gamma: basics.gamma, lookahead, previous }))
}

impl<R: Cells> AfterstateTd<R> {
    /// Moves the last afterstate's value toward `target`.
    #[inline]
    fn update(&mut self, target: f64, alpha: f64) -> Result<()> {
        let error = target - self.network.value(&self.previous);
        if !(error as f32).is_finite() {
            return Err(diverged());
        }
        self.network.adjust(&self.previous, alpha * error);
        Ok(())
    }
}

impl<R: Cells> Learner<R> for AfterstateTd<R> {
    fn learn_episode(&mut self, env: &mut Simulator<R>, rates: Rates, rng: &mut Rng) -> Result<()> {
        let mut best = self.lookahead.survey(env.rules(), env.state(), &self.network);
        while env.status() == Status::Running {
            let action = rates.exploration.choose(self.lookahead.values(), best, rng)?;
            let (made, weights) = self.lookahead.chosen(action);
            let step = env.complete(made);
            if let Move::End(..) = made {
                break;
            }
            self.previous.copy_from_slice(weights);
            // The target is the best next move, so exploring does not lower what is learned. A
            // time-out is not an ending: the state it stops in keeps its value.
            let future = if step.status == Status::Terminated {
                0.0
            } else {
                best = self.lookahead.survey(env.rules(), env.state(), &self.network);
                if best.value == ILLEGAL {
                    return Err(no_legal_action());
                }
                best.value
            };
            self.update(step.reward + self.gamma * future, rates.alpha)?;
        }
        Ok(())
    }

    fn save(&self) -> Tensors {
        self.network.save()
    }

    fn load(&mut self, tensors: &Tensors) -> Result<()> {
        self.network.load(tensors)
    }
}

struct NetworkRater<'a, R: Cells> {
    network: &'a Network,
    /// Made at the first move, when the rules are at hand.
    lookahead: Option<Lookahead<R>>,
}

impl<R: Cells> Rater<R> for NetworkRater<'_, R> {
    fn rate(&mut self, rules: &R, state: &R::State, _: u64, values: &mut [f64]) {
        let lookahead = self.lookahead.get_or_insert_with(|| Lookahead::new(rules, self.network));
        lookahead.survey(rules, state, self.network);
        values.copy_from_slice(lookahead.values());
    }
}

impl<R: Cells> Policy<R> for AfterstateTd<R> {
    fn rater(&self) -> Box<dyn Rater<R> + '_> {
        Box::new(NetworkRater { network: &self.network, lookahead: None })
    }

    fn gamma(&self) -> f64 {
        self.gamma
    }
}

#[cfg(test)]
mod tests;
