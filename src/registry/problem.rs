//! Some rules together with what can be done with them. Each capability adds a factory here,
//! while its types are still known; everything above works through [`Erased`].

use std::sync::Arc;

use ndarray::Array2;

use super::contest::Contest;
use super::erased::Erased;
use crate::base::deadline::Deadline;
use crate::base::error::Result;
use crate::env::capability::{
    ByAfterstate, Cells, Cloned, Graded, Gridded, Keyed, Listable, Policy, Rater, Square,
};
use crate::env::observed::{Observed, Senses};
use crate::env::rules::Rules;
use crate::eval::objective::Objective;
use crate::eval::outside::Protocol;
use crate::learn::{self, Family};
use crate::search::exact::{self, Request, Solved};
use crate::search::expectimax::{Expectimax, Limits};
use crate::search::graded;
use crate::search::policy_evaluation;
use crate::search::policy_evaluation::Worth;

type MakePolicy<R> = Box<dyn Fn(&R) -> Box<dyn Policy<R>> + Send + Sync>;
type Solver<R> = fn(&R, Request<'_>) -> Result<Solved<R>>;
type Search<R> = fn(Box<dyn Policy<R>>, Limits, Deadline) -> Box<dyn Policy<R>>;
type Follow<R> = fn(&R, &dyn Policy<R>, u64, Deadline) -> Result<Worth>;
type Grids<R> = fn(&R) -> Vec<(&'static str, Array2<Square<<R as Rules>::State>>)>;

pub(super) struct LearnerOffer<R: Rules> {
    pub(super) family: Family,
    pub(super) defaults: &'static str,
    pub(super) build: learn::Build<R>,
}

/// Some [`Rules`] and what the lab may do with them. With none of the methods below, the agents
/// `random` and `greedy` can play it.
pub struct Problem<R: Rules> {
    pub(super) rules: Arc<R>,
    pub(super) objective: Objective,
    pub(super) learners: Vec<LearnerOffer<R>>,
    /// What chance pays on average, for `greedy`; 0 where its outcomes cannot be listed.
    pub(super) chance_reward: fn(&R, &R::After) -> f64,
    pub(super) heuristic: Option<MakePolicy<R>>,
    /// Whether the heuristic's values are comparable across states, as a search needs.
    pub(super) heuristic_is_value: bool,
    pub(super) solver: Option<Solver<R>>,
    pub(super) search: Option<Search<R>>,
    pub(super) follow: Option<Follow<R>>,
    pub(super) grids: Grids<R>,
    pub(super) senses: Senses<R>,
    /// What programs speak unless they are told otherwise.
    pub(super) protocol: Protocol,
    /// For a game: its own abilities, and the random moves that open it.
    pub(super) contest: Option<(Box<dyn Contest<R>>, u64)>,
}

impl<R: Rules> Problem<R> {
    /// A problem with no capabilities yet.
    pub fn new(rules: R) -> Self {
        Self {
            rules: Arc::new(rules),
            objective: Objective::Return,
            learners: Vec::new(),
            chance_reward: |_, _| 0.0,
            heuristic: None,
            heuristic_is_value: false,
            solver: None,
            search: None,
            follow: None,
            grids: |_| Vec::new(),
            senses: Senses::NONE,
            protocol: Protocol::Json,
            contest: None,
        }
    }

    /// Lets the tabular learners train on it. `defaults` is TOML in the form of a config, for
    /// the keys that a user's config leaves out; it may be empty.
    #[must_use]
    pub fn tabular(mut self, defaults: &'static str) -> Self
    where
        R: Keyed,
    {
        self.learners.push(LearnerOffer {
            family: Family::Tabular,
            defaults,
            build: learn::tabular::build,
        });
        self
    }

    /// Lets `td-ntuple` train on it, with `defaults` as for [`tabular`](Self::tabular).
    #[must_use]
    pub fn ntuple(mut self, defaults: &'static str) -> Self
    where
        R: Cells,
    {
        self.learners.push(LearnerOffer {
            family: Family::Ntuple,
            defaults,
            build: learn::ntuple::build,
        });
        self
    }

    /// Gives it `solve`, the agent `optimal`, and `expectimax` over a learned value.
    #[must_use]
    pub fn listable(self) -> Self
    where
        R: Listable,
    {
        let chance_reward = |rules: &R, after: &R::After| {
            let mut mean = 0.0;
            rules.each_outcome(after, |probability, outcome| mean += probability * outcome.reward);
            mean
        };
        Self {
            solver: Some(exact::best_return),
            search: Some(Expectimax::over),
            follow: Some(policy_evaluation::worth),
            chance_reward,
            ..self
        }
    }

    /// As [`listable`](Self::listable), for a maze: one start, no chance, and only a successful
    /// move ends an episode. Agents are judged by success and then by fewest steps.
    #[must_use]
    pub fn shortest_route(self) -> Self
    where
        R: Listable,
    {
        Self {
            solver: Some(exact::shortest_route),
            objective: Objective::FewestSteps,
            ..self.listable()
        }
    }

    /// As [`listable`](Self::listable), with the solver that reaches larger problems.
    pub(super) fn graded(self) -> Self
    where
        R: Graded,
    {
        Self { solver: Some(graded::best_return), ..self.listable() }
    }

    /// Lets `inspect` draw its policies.
    pub(super) fn gridded(self) -> Self
    where
        R: Gridded,
    {
        Self { grids: R::grids, ..self }
    }

    /// Lets other programs observe its states and set them.
    pub(super) fn observed(self) -> Self
    where
        R: Observed,
    {
        Self { senses: Senses::all(), ..self }
    }

    pub(super) fn speaking(self, protocol: Protocol) -> Self {
        Self { protocol, ..self }
    }

    pub(super) fn contested(self, contest: impl Contest<R> + 'static, openings: u64) -> Self {
        Self { contest: Some((Box::new(contest), openings)), ..self }
    }

    /// Gives it the agent `heuristic`, which takes the action that this rater values most.
    #[must_use]
    pub fn heuristic<H>(self, make: impl Fn(&R) -> H + Send + Sync + 'static) -> Self
    where
        H: Rater<R> + Clone + Send + Sync + 'static,
    {
        let make: MakePolicy<R> = Box::new(move |rules| Box::new(Cloned(make(rules))));
        Self { heuristic: Some(make), heuristic_is_value: false, ..self }
    }

    /// Gives it `heuristic` and, if it is listable, `expectimax`, from an estimate of what an
    /// afterstate will still earn. An episode's end is worth 0.
    #[must_use]
    pub fn evaluation(
        self,
        evaluate: impl Fn(&R, &R::After) -> f64 + Clone + Send + Sync + 'static,
    ) -> Self {
        Self { heuristic_is_value: true, ..self.heuristic(move |_| ByAfterstate(evaluate.clone())) }
    }
}

/// A [`Problem`] of any rules. Make one with `.into()`.
pub struct AnyProblem(pub(crate) Box<dyn Erased>);

impl<R: Rules> From<Problem<R>> for AnyProblem {
    fn from(problem: Problem<R>) -> Self {
        Self(Box::new(problem))
    }
}
