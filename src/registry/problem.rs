//! Some rules together with what can be done with them. Each capability adds a function here, while
//! its types are still known.

use std::sync::Arc;

use super::contest::Contest;
use super::listed::{self, Listed};
use crate::base::deadline::Deadline;
use crate::base::error::Result;
use crate::base::settings::Settings;
use crate::env::capability::{ByAfterstate, Cells, Graded, Keyed, Listable, Rater};
use crate::env::continuous::Continuous;
use crate::env::observed::Observed;
use crate::env::rules::Rules;
use crate::env::simulated::{Encoding, RuleChange};
use crate::env::state_grid::{Gridded, StateGrid};
use crate::eval::objective::Objective;
use crate::eval::outside::Protocol;
use crate::learn::hyperparameters::Hyperparameters;
use crate::learn::learner::AnyLearner;
use crate::learn::ntuple;
use crate::policy::action_values::{ActionValues, Cloned};
use crate::policy::maps::{self, PolicyMap};
use crate::search::evaluation_function::EachOutcome;
use crate::search::exact::{self, Request, Solved};
use crate::search::expected_return::{self, PolicyValue};
use crate::search::expectimax::{Expectimax, Limits};
use crate::search::graded;

type Values<R> = Box<dyn ActionValues<R>>;
type MakeHeuristic<R> = Box<dyn Fn(&R) -> Values<R> + Send + Sync>;
type MakeNtuple<R> = fn(&R, f64, Hyperparameters, &mut Settings) -> Result<Box<dyn AnyLearner>>;
type Solver<R> = fn(&R, Request<'_>) -> Result<Solved<R>>;
type List<R> = fn(&R, f64, Vec<<R as Rules>::State>, &Deadline) -> Result<(Listed, Vec<u32>)>;
type EvaluatePolicy<R> = fn(&R, f64, &dyn ActionValues<R>, u64, Deadline) -> Result<PolicyValue>;
type Grids<R> = fn(&R) -> Vec<StateGrid<<R as Rules>::State>>;
type DrawMaps<R> = fn(&R, &dyn ActionValues<R>) -> Vec<PolicyMap>;

/// What a list of every outcome makes possible. Each function's `f64` is the step reward.
pub(super) struct Model<R: Rules> {
    pub each_outcome: EachOutcome<R>,
    pub list: List<R>,
    pub solve: Solver<R>,
    /// For a maze whose shortest route is not the best.
    pub solve_for_return: Solver<R>,
    pub expectimax: fn(Values<R>, f64, Limits, Deadline) -> Values<R>,
    pub evaluate_policy: EvaluatePolicy<R>,
    pub reachable_states: fn(&R, usize) -> Option<Vec<R::State>>,
}

/// Some [`Rules`] and what the lab may do with them. With none of the methods below, the agents
/// `random` and `greedy` can play it.
pub struct Problem<R: Rules> {
    pub(super) rules: Arc<R>,
    pub(super) step_reward: f64,
    pub(super) objective: Objective,
    pub(super) encoding: Encoding<R>,
    /// The tabular learners' defaults, if they can train here.
    pub(super) tabular: Option<&'static str>,
    /// Those of learners with a policy of their own, where they are not the tabular ones.
    pub(super) own_policy: Option<&'static str>,
    pub(super) ntuple: Option<(&'static str, MakeNtuple<R>)>,
    pub(super) model: Option<Model<R>>,
    /// The expected reward of chance, for `greedy`; 0 where its outcomes cannot be listed.
    pub(super) chance_reward: fn(&R, &R::After) -> f64,
    pub(super) heuristic: Option<MakeHeuristic<R>>,
    /// Whether the heuristic's values are comparable across states, as a search needs.
    pub(super) heuristic_is_value: bool,
    pub(super) grids: Grids<R>,
    pub(super) draw_maps: Option<DrawMaps<R>>,
    pub(super) protocol: Protocol,
    pub(super) change: Option<Arc<RuleChange<R>>>,
    /// For a game: its own abilities, and the random moves that open it.
    pub(super) contest: Option<(Box<dyn Contest<R>>, u64)>,
}

impl<R: Rules> Problem<R> {
    /// A problem with no capabilities yet.
    pub fn new(rules: R) -> Self {
        Self {
            rules: Arc::new(rules),
            step_reward: 0.0,
            objective: Objective::Return,
            encoding: Encoding::NONE,
            tabular: None,
            own_policy: None,
            ntuple: None,
            model: None,
            chance_reward: |_, _| 0.0,
            heuristic: None,
            heuristic_is_value: false,
            grids: |_| Vec::new(),
            draw_maps: None,
            protocol: Protocol::Json,
            change: None,
            contest: None,
        }
    }

    /// Lets the tabular learners train on it. `defaults` is TOML in the form of a config, for
    /// the keys that a user's config leaves out; it may be empty.
    #[must_use]
    pub fn tabular(self, defaults: &'static str) -> Self
    where
        R: Keyed,
    {
        Self { tabular: Some(defaults), encoding: self.encoding.keyed(&self.rules), ..self }
    }

    /// Lets `td-ntuple` train on it, with `defaults` as for [`tabular`](Self::tabular).
    #[must_use]
    pub fn ntuple(self, defaults: &'static str) -> Self
    where
        R: Cells,
    {
        Self { ntuple: Some((defaults, ntuple::learner)), ..self }
    }

    /// Gives its states observations: for learners with a policy of their own, for evaluation functions,
    /// for a [`Session`](crate::Session) and for other programs.
    #[must_use]
    pub fn observed(self) -> Self
    where
        R: Observed,
    {
        Self { encoding: self.encoding.observed(), ..self }
    }

    /// As [`observed`](Self::observed), for observations that are real numbers.
    #[must_use]
    pub fn continuous(self) -> Self
    where
        R: Continuous,
    {
        Self { encoding: self.encoding.continuous(), ..self }
    }

    /// As for [`tabular`](Self::tabular), for learners with a policy of their own.
    pub(super) fn with_defaults(self, defaults: &'static str) -> Self {
        Self { own_policy: Some(defaults), ..self }
    }

    /// Gives it `solve`, the agent `optimal`, and `expectimax` over a learned value.
    #[must_use]
    pub fn listable(self) -> Self
    where
        R: Listable,
    {
        self.solved_by(exact::best_return)
    }

    /// As [`listable`](Self::listable), for a maze: one start, no chance, and only a successful
    /// move ends an episode. Agents are judged by success and then by fewest steps, unless a
    /// positive `step_reward` makes wandering pay.
    #[must_use]
    pub fn shortest_route(self) -> Self
    where
        R: Listable,
    {
        Self { objective: Objective::FewestSteps, ..self.solved_by(exact::shortest_route) }
    }

    /// As [`listable`](Self::listable), with the solver that reaches larger problems.
    pub(super) fn graded(self) -> Self
    where
        R: Graded,
    {
        self.solved_by(graded::best_return)
    }

    fn solved_by(self, solve: Solver<R>) -> Self
    where
        R: Listable,
    {
        let chance_reward = |rules: &R, after: &R::After| {
            let mut mean = 0.0;
            rules.each_outcome(after, |probability, outcome| mean += probability * outcome.reward);
            mean
        };
        let model = Model {
            each_outcome: |rules: &R, after, visit| rules.each_outcome(after, visit),
            list: listed::list,
            solve,
            solve_for_return: exact::best_return,
            expectimax: Expectimax::over,
            evaluate_policy: expected_return::evaluate,
            reachable_states: expected_return::reachable_states,
        };
        Self { model: Some(model), chance_reward, ..self }
    }

    /// Lets `inspect` draw its policies.
    pub(super) fn gridded(self) -> Self
    where
        R: Gridded,
    {
        Self { grids: R::grids, draw_maps: Some(maps::of), ..self }
    }

    /// Training begins under `earlier` rules, with the same states, and has its own only after `steps`
    /// steps. Everything else has its own throughout.
    pub(super) fn preceded_by(self, earlier: R, steps: u64) -> Self {
        let change =
            RuleChange { earlier: Arc::new(earlier), later: Arc::clone(&self.rules), steps };
        Self { change: Some(Arc::new(change)), ..self }
    }

    pub(super) fn speaking(self, protocol: Protocol) -> Self {
        Self { protocol, ..self }
    }

    /// Gives it the agent `heuristic`, which takes the action that this rater values most.
    #[must_use]
    pub fn heuristic<H>(self, make: impl Fn(&R) -> H + Send + Sync + 'static) -> Self
    where
        H: Rater<R> + Clone + Send + Sync + 'static,
    {
        let make: MakeHeuristic<R> = Box::new(move |rules| Box::new(Cloned(make(rules))));
        Self { heuristic: Some(make), heuristic_is_value: false, ..self }
    }

    /// Gives it `heuristic` and, if it is listable, `expectimax`, from an estimate of what an
    /// afterstate will still earn. A terminal state's value is 0.
    #[must_use]
    pub fn evaluation(
        self,
        evaluate: impl Fn(&R, &R::After) -> f64 + Clone + Send + Sync + 'static,
    ) -> Self {
        Self { heuristic_is_value: true, ..self.heuristic(move |_| ByAfterstate(evaluate.clone())) }
    }
}
