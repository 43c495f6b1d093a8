//! A [`Problem`] behind the interface that commands use.

use std::sync::Arc;

use super::agents::BuiltInAgent;
use super::any_problem::{AnyProblem, Capabilities, Leaves, Proof, lacks};
use super::contest::Contest;
use super::listed::{Listed, Scope};
use super::problem::{Model, Problem};
use crate::base::deadline::Deadline;
use crate::base::error::{Error, Result};
use crate::base::settings::Settings;
use crate::env::any::{AnyEnv, AnyState};
use crate::env::capability::ByAfterstate;
use crate::env::rules::Rules;
use crate::env::simulated::{Encoded, Simulated};
use crate::env::simulator::Simulator;
use crate::env::state_grid::Square;
use crate::eval::batch::Batch;
use crate::eval::objective::Objective;
use crate::eval::outside::Protocol;
use crate::learn::entry::Family;
use crate::learn::hyperparameters::Hyperparameters;
use crate::learn::learner::{AnyLearner, Learned};
use crate::policy::action_values::{ActionValues, Cloned, OfPolicy, plus_step_reward};
use crate::policy::agent::Strategy;
use crate::policy::maps::PolicyMap;
use crate::search::evaluation_function::ByNextState;
use crate::search::exact::{Optimum, Request};
use crate::search::expected_return::PolicyValue;

impl<R: Rules> From<Problem<R>> for AnyProblem {
    fn from(problem: Problem<R>) -> Self {
        Self(Box::new(problem))
    }
}

impl<R: Rules> Problem<R> {
    fn simulated(&self, rules: Arc<R>, step_limit: u64) -> Simulated<R> {
        let simulator =
            Simulator::new(rules).with_step_limit(step_limit).with_step_reward(self.step_reward);
        let change = self.change.clone();
        Simulated { simulator, encoding: self.encoding, is_game: self.contest.is_some(), change }
    }

    fn simulated_solo(
        &self,
        step_limit: u64,
        openings: u64,
        opponent: Option<&Arc<dyn Strategy>>,
    ) -> Result<Simulated<R>> {
        let both_sides = self.simulated(Arc::clone(&self.rules), step_limit);
        let Some((contest, _)) = &self.contest else { return Ok(both_sides) };
        contest.check_running(&self.rules)?;
        Ok(self.simulated(Arc::new(contest.solo(both_sides, openings, opponent)), step_limit))
    }

    fn contest(&self) -> Result<&dyn Contest<R>> {
        self.contest.as_ref().map(|contest| &*contest.0).ok_or_else(|| lacks("second player"))
    }

    fn model(&self, lack: &str) -> Result<&Model<R>> {
        self.model.as_ref().ok_or_else(|| lacks(lack))
    }

    fn is_observed(&self) -> bool {
        !(self.encoding.space)(&self.rules).highest.is_empty()
    }

    fn action_values(&self, learned: Learned) -> Box<dyn ActionValues<R>> {
        match learned {
            Learned::Policy { policy, gamma } => {
                Box::new(OfPolicy { policy, gamma, encoding: self.encoding })
            }
            Learned::ActionValues(values) => {
                *values.downcast().expect("it was made for these rules")
            }
        }
    }

    fn leaf_values(&self, leaves: Leaves) -> Result<Box<dyn ActionValues<R>>> {
        let function = match leaves {
            Leaves::Learned(learned) => return check_has_values(self.action_values(learned)),
            Leaves::Function(_) if !self.is_observed() => {
                return Err(lacks("observations for an evaluation function to read"));
            }
            Leaves::Function(function) => function,
        };
        let each_outcome = match &self.contest {
            Some((contest, _)) => contest.each_outcome(),
            None => self.model(NO_OUTCOMES)?.each_outcome,
        };
        let key = vec![0; self.encoding.key_format.map_or(0, |format| format.words)];
        let is_game = self.contest.is_some();
        let by_next_state =
            ByNextState { function, each_outcome, encoding: self.encoding, is_game, key };
        Ok(plus_step_reward(Box::new(Cloned(by_next_state)), self.step_reward))
    }

    /// The values of an agent that plays alone.
    fn solo_values(
        &self,
        request: Request<'_>,
        agent: &BuiltInAgent,
        leaves: Option<Box<dyn ActionValues<R>>>,
    ) -> Result<Box<dyn ActionValues<R>>> {
        let added = if self.heuristic_is_value { self.step_reward } else { 0.0 };
        let heuristic =
            || self.heuristic.as_ref().map(|make| plus_step_reward(make(&self.rules), added));
        Ok(match agent {
            BuiltInAgent::Greedy => plus_step_reward(
                Box::new(Cloned(ByAfterstate(self.chance_reward))),
                self.step_reward,
            ),
            BuiltInAgent::Heuristic => heuristic().ok_or_else(|| lacks("heuristic"))?,
            BuiltInAgent::Optimal => (self.model(NO_STATES)?.solve)(&self.rules, request)?.1,
            BuiltInAgent::Expectimax(limits) => {
                let model = self.model(NO_OUTCOMES)?;
                let Some(leaves) =
                    leaves.or_else(|| heuristic().filter(|_| self.heuristic_is_value))
                else {
                    return Err(lacks("written evaluation for expectimax")
                        .fix("search over a trained run: expectimax:value=RUN"));
                };
                (model.expectimax)(leaves, self.step_reward, *limits, request.deadline)
            }
            _ => {
                return Err(lacks("second player for alphabeta or mcts to search against")
                    .fix("use expectimax"));
            }
        })
    }
}

/// Where a single number tells states apart, all of so many are shown.
const MAX_NUMBERED_STATES: i32 = 30_000;
const NO_STATES: &str = "list of its states, so it cannot be solved";
const NO_OUTCOMES: &str = "list of its outcomes, which expectimax needs";

fn check_has_values<R: Rules>(
    leaves: Box<dyn ActionValues<R>>,
) -> Result<Box<dyn ActionValues<R>>> {
    if leaves.is_stochastic() {
        return Err(Error::input(
            "that run's policy gives probabilities, and a search needs values",
        )
        .fix("name a run that learned action values"));
    }
    Ok(leaves)
}

impl<R: Rules> Capabilities for Problem<R> {
    fn default_step_limit(&self) -> u64 {
        self.rules.default_step_limit()
    }

    fn set_step_reward(&mut self, step_reward: f64) {
        self.step_reward = step_reward;
        // Wandering then returns more than the shortest route.
        if let Some(model) = &mut self.model
            && self.objective == Objective::FewestSteps
            && step_reward > 0.0
        {
            model.solve = model.solve_for_return;
            self.objective = Objective::Return;
        }
    }

    fn learner_defaults(&self, family: Family) -> Option<&'static str> {
        match family {
            Family::Tabular => self.tabular,
            Family::Ntuple => self.ntuple.map(|(defaults, _)| defaults),
            Family::OwnPolicy => {
                self.is_observed().then(|| self.own_policy.or(self.tabular).unwrap_or_default())
            }
        }
    }

    fn env(&self, step_limit: u64) -> Box<dyn AnyEnv> {
        Box::new(self.simulated(Arc::clone(&self.rules), step_limit))
    }

    fn solo(
        &self,
        step_limit: u64,
        openings: u64,
        opponent: Option<&Arc<dyn Strategy>>,
    ) -> Result<Box<dyn AnyEnv>> {
        Ok(Box::new(self.simulated_solo(step_limit, openings, opponent)?))
    }

    fn batch(
        &self,
        step_limit: u64,
        opponent: Option<&Arc<dyn Strategy>>,
        count: usize,
    ) -> Result<Batch> {
        Ok(Batch::new(self.simulated_solo(step_limit, 0, opponent)?, count))
    }

    fn has_rules(&self) -> bool {
        true
    }

    fn objective(&self) -> Objective {
        self.objective
    }

    fn metric_names(&self) -> Vec<String> {
        self.rules.metric_names()
    }

    fn openings(&self) -> u64 {
        self.contest.as_ref().map_or(0, |&(_, openings)| openings)
    }

    fn protocol(&self) -> Protocol {
        self.protocol
    }

    fn check_running(&self) -> Result<()> {
        self.contest.as_ref().map_or(Ok(()), |(contest, _)| contest.check_running(&self.rules))
    }

    fn agent_names(&self) -> Vec<&'static str> {
        offered_agents(
            self.contest.is_some(),
            self.model.is_some(),
            self.heuristic.is_some(),
            self.heuristic_is_value,
        )
    }

    fn strategy(
        &self,
        request: Request<'_>,
        agent: &BuiltInAgent,
        leaves: Option<Leaves>,
    ) -> Result<Arc<dyn Strategy>> {
        let leaves = leaves.map(|leaves| self.leaf_values(leaves)).transpose()?;
        match &self.contest {
            Some((contest, _)) => contest.strategy(&self.rules, agent, leaves, request.deadline),
            None => Ok(Arc::new(self.solo_values(request, agent, leaves)?)),
        }
    }

    fn oracle(&self, request: Request<'_>) -> Result<Arc<dyn Strategy>> {
        match &self.contest {
            Some((contest, _)) => Ok(contest.oracle()),
            None => self.strategy(request, &BuiltInAgent::Optimal, None),
        }
    }

    fn ntuple_learner(
        &self,
        hyperparameters: Hyperparameters,
        settings: &mut Settings,
    ) -> Result<Box<dyn AnyLearner>> {
        let (_, build) = self.ntuple.ok_or_else(|| lacks("cells for n-tuples"))?;
        build(&self.rules, self.step_reward, hyperparameters, settings)
    }

    fn play(&self, learned: Learned) -> Result<Arc<dyn Strategy>> {
        Ok(match learned {
            Learned::Policy { policy, .. } => Arc::new(policy),
            network => Arc::new(self.action_values(network)),
        })
    }

    fn each_state(
        &self,
        limit: usize,
        visit: &mut dyn FnMut(&dyn AnyState) -> Result<()>,
    ) -> Result<bool> {
        let listed =
            self.model.as_ref().and_then(|model| (model.reachable_states)(&self.rules, limit));
        let Some(states) = listed else { return Ok(false) };
        for state in &states {
            visit(&Encoded { rules: &*self.rules, state, encoding: &self.encoding })?;
        }
        Ok(true)
    }

    fn list(&self, scope: Scope, deadline: &Deadline) -> Result<Listed> {
        let list = self.model(NO_STATES)?.list;
        if scope == Scope::Reachable {
            return Ok(list(&self.rules, self.step_reward, Vec::new(), deadline)?.0);
        }
        let mut others = Vec::new();
        let mut keep = |state: &R::State| {
            others.push(state.clone());
            Square::State(others.len() - 1)
        };
        let grids: Vec<_> =
            (self.grids)(&self.rules).iter().map(|grid| grid.map(&mut keep)).collect();
        let space = (self.encoding.space)(&self.rules);
        if let (&[highest @ ..MAX_NUMBERED_STATES], true) = (&space.highest[..], grids.is_empty()) {
            let state_of = |number| (self.encoding.state_of)(&self.rules, &[number]);
            others.extend((0..=highest).filter_map(state_of));
        }
        let (listed, numbers) = list(&self.rules, self.step_reward, others, deadline)?;
        Ok(listed.on_grids(&grids, &numbers))
    }

    fn solve(&self, request: Request<'_>) -> Result<Optimum> {
        Ok((self.model(NO_STATES)?.solve)(&self.rules, request)?.0)
    }

    fn evaluate_policy(
        &self,
        learned: Learned,
        step_limit: u64,
        deadline: Deadline,
    ) -> Result<PolicyValue> {
        let evaluate = self.model("list of its outcomes")?.evaluate_policy;
        evaluate(&self.rules, self.step_reward, &*self.action_values(learned), step_limit, deadline)
    }

    fn policy_maps(&self, learned: &dyn Fn() -> Result<Learned>) -> Result<Vec<PolicyMap>> {
        match self.draw_maps {
            Some(draw) => Ok(draw(&self.rules, &*self.action_values(learned()?))),
            None => Ok(Vec::new()),
        }
    }

    fn prove(&self, deadline: Deadline) -> Result<Proof> {
        self.contest()?.prove(&self.rules, deadline)
    }

    fn perft(&self, depth: u64, request: Request<'_>) -> Result<u64> {
        self.contest()?.perft(&self.rules, depth, request)
    }

    fn worst_results(&self, learned: Learned, deadline: Deadline) -> Result<[i8; 2]> {
        self.contest()?.worst_results(&self.rules, &*self.action_values(learned), deadline)
    }
}

fn offered_agents(
    is_game: bool,
    has_model: bool,
    has_heuristic: bool,
    heuristic_is_value: bool,
) -> Vec<&'static str> {
    let offered = [
        ("random", true),
        ("greedy", true),
        ("heuristic", has_heuristic || is_game),
        ("expectimax", heuristic_is_value && has_model),
        ("alphabeta", is_game),
        ("mcts", is_game),
        ("optimal", has_model || is_game),
    ];
    offered.into_iter().filter_map(|(name, is_offered)| is_offered.then_some(name)).collect()
}
