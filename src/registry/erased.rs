//! The one interface through which commands use any [`Problem`].

use std::sync::Arc;

use super::contest::{Contest, Proof};
use super::problem::{LearnerOffer, Problem};
use crate::base::canvas::Canvas;
use crate::base::deadline::Deadline;
use crate::base::error::{Error, Place, Result};
use crate::base::settings::Settings;
use crate::env::capability::{ByAfterstate, Cloned, ILLEGAL, Policy, Square, highest};
use crate::env::rules::{Action, Rules};
use crate::eval::arena::Arena;
use crate::eval::batch::Batch;
use crate::eval::erased::Contestant;
use crate::eval::live::Live;
use crate::eval::objective::Objective;
use crate::eval::outside::{Outsider, Protocol, Refereed};
use crate::eval::play::Player;
use crate::eval::{BestRated, Random};
use crate::lab::agents::AgentKind;
use crate::learn::schedule::Horizon;
use crate::learn::trainer;
use crate::learn::trainer::Trainer;
use crate::learn::{Basics, Family, Kind, Learner};
use crate::report::heat;
use crate::search::exact::{Optimum, Request, Solved};
use crate::search::policy_evaluation::Worth;
use crate::store::policy::SavedPolicy;

/// An `opponent` is for games alone. Without one, both sides are played.
pub(crate) trait Erased: Send + Sync {
    fn objective(&self) -> Objective;
    fn default_step_limit(&self) -> u64;
    fn action_name(&self, action: Action) -> String;
    fn metric_names(&self) -> Vec<String>;
    /// `None` if the family cannot train here.
    fn learner_defaults(&self, family: Family) -> Option<&'static str>;
    /// The built-in agents that need no run.
    fn agent_names(&self) -> Vec<&'static str>;
    fn trainer(
        &self,
        step_limit: u64,
        kind: &Kind,
        settings: &mut Settings,
        basics: Basics,
        opponent: Option<&Contestant>,
    ) -> Result<Box<dyn Trainer>>;
    fn contestant(&self, request: Request<'_>, agent: &AgentKind) -> Result<Contestant>;
    /// An agent whose values are the optimal ones, wherever it can act.
    fn oracle(&self, request: Request<'_>) -> Result<Contestant>;
    fn player(
        &self,
        step_limit: u64,
        agent: &Contestant,
        rival: Option<&Contestant>,
    ) -> Box<dyn Player>;
    fn live(&self, step_limit: u64, opponent: Option<&Contestant>) -> Result<Box<dyn Live>>;
    fn batch(&self, step_limit: u64, opponent: Option<&Contestant>, count: usize) -> Result<Batch>;
    fn solve(&self, request: Request<'_>) -> Result<Optimum>;
    fn prove(&self, deadline: Deadline) -> Result<Proof>;
    fn perft(&self, depth: u64, request: Request<'_>) -> Result<u64>;
    fn worth(&self, policy: &SavedPolicy, step_limit: u64, deadline: Deadline) -> Result<Worth>;
    /// In a game, the worst that can happen to the policy from each seat.
    fn worst_results(&self, policy: &SavedPolicy, deadline: Deadline) -> Result<[i8; 2]>;
    /// The policy as arrows over its values, if the states lie on a grid.
    fn maps(&self, policy: &SavedPolicy) -> Result<Vec<Canvas>>;
}

impl<R: Rules> Problem<R> {
    fn arena(&self, step_limit: u64) -> Arena<R> {
        let openings = self.contest.as_ref().map(|contest| contest.1);
        Arena { rules: Arc::clone(&self.rules), step_limit, senses: self.senses, openings }
    }

    /// Where one agent takes every step. A game then begins after up to `openings` random moves.
    fn solo_arena(
        &self,
        step_limit: u64,
        openings: u64,
        opponent: Option<&Contestant>,
    ) -> Result<Arena<R>> {
        let arena = self.arena(step_limit);
        let Some((contest, _)) = &self.contest else { return Ok(arena) };
        contest.check_running(&self.rules)?;
        Ok(Arena { rules: Arc::new(contest.solo(&arena, openings, opponent)), ..arena })
    }

    fn contest(&self) -> Result<&dyn Contest<R>> {
        self.contest.as_ref().map(|contest| &*contest.0).ok_or_else(|| lacks("second player"))
    }

    fn refereed(&self, request: Request<'_>, mut outsider: Outsider) -> Result<Contestant> {
        if let Outsider::Program(program) = &mut outsider {
            if *program.protocol.get_or_insert(self.protocol) != Protocol::Json
                && self.protocol == Protocol::Json
            {
                return Err(Error::input("the tournament protocol is for 2048 alone")
                    .fix("use protocol=json"));
            }
            program.try_starting()?;
        }
        let arena = self.arena(request.step_limit);
        Ok(Contestant::new(Refereed { outsider, arena, deadline: request.deadline }))
    }

    /// The policy of an agent that plays alone.
    fn policy(
        &self,
        request: Request<'_>,
        agent: &AgentKind,
        value: Option<Box<dyn Policy<R>>>,
    ) -> Result<Box<dyn Policy<R>>> {
        Ok(match agent {
            AgentKind::Greedy => Box::new(Cloned(ByAfterstate(self.chance_reward))),
            AgentKind::Heuristic => self.written_heuristic().ok_or_else(|| lacks("heuristic"))?,
            AgentKind::Optimal => self.solved(request)?.1,
            AgentKind::Expectimax { limits, .. } => {
                let search = self
                    .search
                    .ok_or_else(|| lacks("list of its outcomes, which expectimax needs"))?;
                let leaves =
                    value.or_else(|| self.written_heuristic().filter(|_| self.heuristic_is_value));
                let missing = || {
                    lacks("written evaluation for expectimax")
                        .fix("search over a trained run: expectimax:value=RUN")
                };
                search(leaves.ok_or_else(missing)?, *limits, request.deadline)
            }
            _ => {
                return Err(lacks("second player for alphabeta or mcts to search against")
                    .fix("use expectimax"));
            }
        })
    }

    fn offer(&self, family: Family) -> Option<&LearnerOffer<R>> {
        self.learners.iter().find(|offer| offer.family == family)
    }

    fn learner(
        &self,
        kind: &Kind,
        settings: &mut Settings,
        basics: Basics,
    ) -> Result<Box<dyn Learner<R>>> {
        let offer = self
            .offer(kind.family)
            .ok_or_else(|| lacks(&format!("support for `{}`", kind.name)))?;
        (offer.build)(&self.rules, kind, basics, settings)
    }

    fn restore(&self, saved: &SavedPolicy) -> Result<Box<dyn Policy<R>>> {
        let mut settings = saved.learner.clone();
        let basics = Basics::read(&mut settings, saved.seed, Horizon::NONE)?;
        let mut learner = self.learner(saved.kind, &mut settings, basics)?;
        learner
            .load(&saved.tensors)
            .map_err(|error| error.at(Place::whole(saved.path.display())))?;
        Ok(learner)
    }

    fn written_heuristic(&self) -> Option<Box<dyn Policy<R>>> {
        self.heuristic.as_ref().map(|make| make(&self.rules))
    }

    fn solved(&self, request: Request<'_>) -> Result<Solved<R>> {
        self.solver.ok_or_else(|| lacks("list of its states, so it cannot be solved"))?(
            &self.rules,
            request,
        )
    }
}

fn lacks(what: &str) -> Error {
    Error::input(format!("this environment has no {what}"))
        .fix("`icelab list` shows what each environment offers")
}

impl<R: Rules> Erased for Problem<R> {
    fn objective(&self) -> Objective {
        self.objective
    }

    fn default_step_limit(&self) -> u64 {
        self.rules.default_step_limit()
    }

    fn action_name(&self, action: Action) -> String {
        self.rules.action_name(action)
    }

    fn metric_names(&self) -> Vec<String> {
        self.rules.metric_names()
    }

    fn learner_defaults(&self, family: Family) -> Option<&'static str> {
        self.offer(family).map(|offer| offer.defaults)
    }

    fn agent_names(&self) -> Vec<&'static str> {
        let is_game = self.contest.is_some();
        let offered = [
            ("random", true),
            ("greedy", true),
            ("heuristic", self.heuristic.is_some() || is_game),
            ("expectimax", self.heuristic_is_value && self.search.is_some()),
            ("alphabeta", is_game),
            ("mcts", is_game),
            ("optimal", self.solver.is_some() || is_game),
        ];
        offered.into_iter().filter_map(|(name, is_offered)| is_offered.then_some(name)).collect()
    }

    fn trainer(
        &self,
        step_limit: u64,
        kind: &Kind,
        settings: &mut Settings,
        basics: Basics,
        opponent: Option<&Contestant>,
    ) -> Result<Box<dyn Trainer>> {
        let judged_in = self.arena(step_limit);
        let arena = self.solo_arena(step_limit, judged_in.openings.unwrap_or(0), opponent)?;
        Ok(trainer::new(arena, judged_in, self.learner(kind, settings, basics)?))
    }

    fn contestant(&self, request: Request<'_>, agent: &AgentKind) -> Result<Contestant> {
        self.contest.iter().try_for_each(|(contest, _)| contest.check_running(&self.rules))?;
        let policy = agent.policy().map(|saved| self.restore(saved)).transpose()?;
        match (agent, policy, &self.contest) {
            (AgentKind::Random, ..) => Ok(Contestant::new::<R>(Random)),
            (AgentKind::Outside(outsider), ..) => self.refereed(request, outsider.clone()),
            (AgentKind::Learned(_), Some(policy), _) => Ok(Contestant::new(BestRated(policy))),
            (_, value, Some((contest, _))) => {
                contest.contestant(&self.rules, agent, value, request.deadline)
            }
            (_, value, None) => Ok(Contestant::new(BestRated(self.policy(request, agent, value)?))),
        }
    }

    fn oracle(&self, request: Request<'_>) -> Result<Contestant> {
        self.contest()
            .map(Contest::oracle)
            .or_else(|_| self.contestant(request, &AgentKind::Optimal))
    }

    fn player(
        &self,
        step_limit: u64,
        agent: &Contestant,
        rival: Option<&Contestant>,
    ) -> Box<dyn Player> {
        self.arena(step_limit).player(agent.strategy(), rival)
    }

    fn live(&self, step_limit: u64, opponent: Option<&Contestant>) -> Result<Box<dyn Live>> {
        Ok(self.solo_arena(step_limit, 0, opponent)?.live())
    }

    fn batch(&self, step_limit: u64, opponent: Option<&Contestant>, count: usize) -> Result<Batch> {
        Ok(Batch::new(self.solo_arena(step_limit, 0, opponent)?, count))
    }

    fn solve(&self, request: Request<'_>) -> Result<Optimum> {
        Ok(self.solved(request)?.0)
    }

    fn prove(&self, deadline: Deadline) -> Result<Proof> {
        self.contest()?.prove(&self.rules, deadline)
    }

    fn perft(&self, depth: u64, request: Request<'_>) -> Result<u64> {
        self.contest()?.perft(&self.rules, depth, request)
    }

    fn worth(&self, policy: &SavedPolicy, step_limit: u64, deadline: Deadline) -> Result<Worth> {
        self.follow.ok_or_else(|| lacks("list of its outcomes"))?(
            &self.rules,
            &*self.restore(policy)?,
            step_limit,
            deadline,
        )
    }

    fn worst_results(&self, policy: &SavedPolicy, deadline: Deadline) -> Result<[i8; 2]> {
        self.contest()?.worst_results(&self.rules, &*self.restore(policy)?, deadline)
    }

    fn maps(&self, policy: &SavedPolicy) -> Result<Vec<Canvas>> {
        let grids = (self.grids)(&self.rules);
        let Some(policy) = grids.first().map(|_| self.restore(policy)).transpose()? else {
            return Ok(Vec::new());
        };
        let mut rater = policy.rater();
        let mut choice = |square: &Square<R::State>| match square {
            Square::Mark(mark) => Square::Mark(*mark),
            Square::State(state) => {
                let mut values = vec![ILLEGAL; self.rules.action_count()];
                rater.rate(&self.rules, state, u64::MAX, &mut values);
                let best = highest(&values);
                match (0..values.len()).filter(|&action| values[action] == best).collect::<Vec<_>>()
                    [..]
                {
                    _ if best == ILLEGAL => Square::Mark('x'),
                    [action] => Square::State((Some(self.rules.action_name(action)), best)),
                    _ => Square::State((None, best)),
                }
            }
        };
        Ok(grids
            .iter()
            .map(|(title, squares)| heat::draw(title, &squares.map(&mut choice)))
            .collect())
    }
}
