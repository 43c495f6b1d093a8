//! TD learning on afterstates over an n-tuple network (Szubert and Jaśkowski, 2014).
//!
//! The network holds V(afterstate): the return still to come once a move is made. A move's
//! value is its own reward plus V of its afterstate. This is the tuned loop; td0.rs has the plain one.

mod features;
mod hashed;
mod leaves;
mod lookahead;
mod network;
mod phase;
#[allow(unsafe_code)]
mod raw;
mod staging;
#[cfg(test)]
mod td0;
pub(crate) mod tdl;
mod window;

use std::sync::Arc;

use rand::Rng as _;

use super::cutoff::Cutoff;
use super::entry::{Family, LearnerEntry};
use super::episode::{Episode, Rates};
use super::hyperparameters::Hyperparameters;
use super::learner::{AnyLearner, Learned};
use crate::base::cpu::at_full_speed;
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::base::settings::{Key, Settings};
use crate::env::capability::{Cells, ILLEGAL, Rater};
use crate::env::rules::{Move, no_legal_action};
use crate::env::simulator::{Env, Simulator, Status};
use crate::policy::action_values::{ActionValues, Valuation};
use crate::policy::agent::{Agent, Strategy, greedy};
use crate::policy::explore::Best;
use crate::policy::tensor::Tensors;
use features::Board;
use leaves::Leaves;
use lookahead::{Learning, Lookahead};
use network::Network;
use phase::{Phase, Phases};
use window::{Visit, Window};

const KEYS: &[Key] = &[
    Key::new("tuples", "named sets such as \"4x6\" or \"4x6+5x4\", or lists of cells"),
    hashed::TUPLES,
    hashed::WEIGHTS,
    phase::LAMBDA,
    phase::WINDOW,
    phase::COHERENCE,
    phase::NORMALIZE,
    phase::RESTARTS,
    phase::CURRICULUM,
    Key::new("reward", "given (the default), or steps: learn to last, at 1 for each step"),
    Key::new("output", "linear, or tanh (the default in games) for values between -1 and 1"),
    Key::new("downgrade", "close the gaps between cell values from this one up; 8 is tile 256"),
    Key::new("stages", "where new sets of weights begin, such as [16384, 24576]"),
    Key::new("promote", "whether a stage's weights start from the stage before; default true"),
    Key::new("phases", "later settings, such as [{ from = 0.9, alpha = 1, coherence = true }]"),
];

pub(crate) const NAME: &str = "td-ntuple";

pub(crate) fn entry() -> LearnerEntry {
    let about = "TD(0) or TD(λ) on afterstates, over a network of n-tuples";
    let mut entry = LearnerEntry::of_family(Family::Ntuple, NAME, about, KEYS);
    entry.meaning = &[
        "tuples",
        hashed::TUPLES.name,
        hashed::WEIGHTS.name,
        "output",
        "reward",
        "downgrade",
        "stages",
        "promote",
        "init",
    ];
    entry
}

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
    /// The states since the last start, if a restart or the curriculum needs them.
    history: Vec<R::State>,
}

#[cfg(test)]
pub(crate) fn build<R: Cells>(
    rules: &R,
    hyperparameters: Hyperparameters,
    settings: &mut Settings,
) -> Result<Box<dyn AnyLearner>> {
    learner(rules, 0.0, hyperparameters, settings)
}

pub(crate) fn learner<R: Cells>(
    rules: &R,
    step_reward: f64,
    hyperparameters: Hyperparameters,
    settings: &mut Settings,
) -> Result<Box<dyn AnyLearner>> {
    let counts_steps = settings.choice("reward", &[("given", false), ("steps", true)])?;
    let valuation = Valuation { gamma: hyperparameters.gamma, counts_steps, step_reward };
    let phases = Phases::read(settings, hyperparameters.horizon)?;
    if phases.use_curriculum() && rules.curriculum().is_none() {
        return Err(settings
            .error(phase::CURRICULUM.name, "is only for 2048")
            .fix("remove it; `restarts` works in any environment"));
    }
    let network =
        Network::read(&Board::of(rules), settings, &hyperparameters, phases.use_coherence())?;
    Ok(AfterstateTd::<R>::sharing(
        rules.action_count(),
        Arc::new(Model { network, valuation, phases }),
    ))
}

impl<R: Cells> AfterstateTd<R> {
    fn sharing(action_count: usize, model: Arc<Model>) -> Box<dyn AnyLearner> {
        let lookahead = Lookahead::new(action_count, &model.network);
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
        at_full_speed(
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
            let learning = Some(Learning { window, phase, alpha });
            let values = lookahead.rate(env.rules(), env.state(), network, valuation, learning)?;
            let best = Best::of(values);
            if best.value == ILLEGAL {
                return Err(no_legal_action());
            }
            // The target is the best next move, so exploring does not lower what is learned.
            window.visits.extend(last.map(|visit| Visit { best_next: best.value, ..visit }));
            // Bootstrap on truncation: the last state has kept its value.
            if env.status() == Status::Truncated {
                break;
            }
            if phase.restarts > 0 || phase.curriculum > 0 {
                history.push(env.state().clone());
            }
            let action = rates.exploration.choose(lookahead.values(), best, rng)?;
            let (made, selected) = lookahead.chosen(action, network);
            let was_opponents_turn = env.rules().is_opponents_turn(env.state());
            let step = env.complete(made);
            if cutoff.cuts_step() {
                break;
            }
            let Move::Continue(reward, _) = made else { break };
            window.begin_visit(selected);
            let move_reward = valuation.of_move(*reward);
            let action_value = lookahead.values()[action];
            let has_turn_passed = env.rules().is_opponents_turn(env.state()) != was_opponents_turn;
            last = Some(Visit {
                move_reward,
                value: action_value - move_reward,
                was_greedy: action_value == best.value,
                chance_reward: valuation.of_chance(step.reward),
                discount: if has_turn_passed { -valuation.gamma } else { valuation.gamma },
                best_next: 0.0,
            });
            if step.status == Status::Terminated {
                window.visits.extend(last);
                break;
            }
        }
        window.finish(network, phase, alpha)
    }
}

impl<R: Cells> Strategy for AfterstateTd<R> {
    fn agent(&self) -> Box<dyn Agent + '_> {
        greedy::<R>(&self.model)
    }
}

impl<R: Cells> AnyLearner for AfterstateTd<R> {
    /// Restarts (Matsuzaki, 2017) spend more steps on late positions, which are hard and rare.
    fn learn_episode(&mut self, episode: &mut Episode<'_>) -> Result<()> {
        let Episode { env, rates, rng, cutoff, .. } = episode;
        let (env, rates) = (env.simulator_mut::<R>(), *rates);
        let phase = self.model.phases.at(rates.done);
        self.play_out(env, &phase, rates, rng, cutoff)?;
        cutoff.has_ended = true;
        // Drawn first, since each rollout replaces the history.
        let mut harder_starts = Vec::new();
        if let Some(draw) = env.rules().curriculum() {
            for _ in 0..phase.curriculum {
                harder_starts.extend(draw(env.rules(), &self.history, rng));
            }
        }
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
        for (start, steps) in harder_starts {
            if cutoff.is_cut {
                break;
            }
            let mut rollout = env.branch(start, 0, rng.next_u64()).with_step_limit(steps);
            self.play_out(&mut rollout, &phase, rates, rng, cutoff)?;
        }
        Ok(())
    }

    fn alpha(&self, rates: Rates) -> f64 {
        self.model.phases.at(rates.done).alpha.unwrap_or(rates.alpha)
    }

    fn hogwild_worker(&self) -> Option<Box<dyn AnyLearner>> {
        Some(Self::sharing(self.lookahead.values().len(), Arc::clone(&self.model)))
    }

    fn save_policy(&self) -> Result<Tensors> {
        Ok(self.model.network.save())
    }

    fn load_policy(&mut self, tensors: &Tensors) -> Result<()> {
        self.model.network.load(tensors)
    }

    fn save_progress(&self) -> Result<Tensors> {
        Ok(self.model.network.save_sums())
    }

    fn load_progress(&mut self, tensors: &Tensors) -> Result<()> {
        self.model.network.load_sums(tensors)
    }

    fn most_bytes(&self) -> u64 {
        self.model.network.bytes()
    }

    fn into_learned(self: Box<Self>, _: f64) -> Learned {
        Learned::ActionValues(Box::new(Box::new(self.model) as Box<dyn ActionValues<R>>))
    }
}

struct NetworkRater<'a, R: Cells> {
    model: &'a Model,
    /// Made at the first move, when the rules are at hand.
    lookahead: Option<Lookahead<R>>,
    /// Made when a search first asks.
    leaves: Option<Leaves>,
}

impl<R: Cells> Rater<R> for NetworkRater<'_, R> {
    fn rate(&mut self, rules: &R, state: &R::State, _: u64, values: &mut [f64]) {
        let Model { network, valuation, .. } = self.model;
        let lookahead =
            self.lookahead.get_or_insert_with(|| Lookahead::new(rules.action_count(), network));
        values.copy_from_slice(lookahead.rate_frozen(rules, state, network, *valuation));
    }

    fn rate_many(&mut self, rules: &R, states: &[R::State], _: u64, values: &mut [f64]) {
        let Model { network, valuation, .. } = self.model;
        let leaves = self.leaves.get_or_insert_with(|| Leaves::new(network));
        leaves.rate(rules, states, network, *valuation, values);
    }
}

impl<R: Cells> ActionValues<R> for Arc<Model> {
    fn rater(&self) -> Box<dyn Rater<R> + '_> {
        Box::new(NetworkRater { model: self, lookahead: None, leaves: None })
    }

    fn valuation(&self) -> Valuation {
        self.valuation
    }
}

#[cfg(test)]
mod tests;
