//! Some rules together with what can be done with them. Each capability adds a factory here,
//! while its types are still known; everything above works through [`Erased`].

use std::cmp::Ordering;
use std::sync::Arc;

use ndarray::Array2;

use crate::agent::play::{Arena, Player};
use crate::agent::{BestRated, Random};
use crate::base::canvas::Canvas;
use crate::base::deadline::Deadline;
use crate::base::error::{Error, Place, Result};
use crate::base::settings::Settings;
use crate::env::capability::{
    ByAfterstate, Cells, Cloned, Graded, Gridded, ILLEGAL, Keyed, Listable, Policy, Rater, Square,
    highest,
};
use crate::env::rules::{Action, Rules};
use crate::lab::agents::AgentKind;
use crate::lab::run::policy::SavedPolicy;
use crate::lab::trainer::{self, Trainer};
use crate::learn::schedule::Horizon;
use crate::learn::{self, Basics, Family, Kind, Learner};
use crate::search::exact::{self, Optimum, Request, Solved};
use crate::search::expectimax::{Expectimax, Limits};
use crate::search::follow::{self, Worth};
use crate::search::graded;
use crate::view::heat;

type MakePolicy<R> = Box<dyn Fn(&R) -> Box<dyn Policy<R>> + Send + Sync>;
type Solver<R> = fn(&R, Request<'_>) -> Result<Solved<R>>;
type Search<R> = fn(Box<dyn Policy<R>>, Limits) -> Box<dyn Policy<R>>;
type Follow<R> = fn(&R, &dyn Policy<R>, u64, Deadline) -> Result<Worth>;
type Grids<R> = fn(&R) -> Vec<(&'static str, Array2<Square<<R as Rules>::State>>)>;

/// What makes one agent better than another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Objective {
    Return,
    /// Every success returns the same, so success comes first and then the fewest steps.
    FewestSteps,
}

impl Objective {
    /// Orders two scores, each a mean return and mean steps, with the better as the greater.
    pub fn order(self, a: [f64; 2], b: [f64; 2]) -> Ordering {
        let by_steps =
            if self == Self::FewestSteps { b[1].total_cmp(&a[1]) } else { Ordering::Equal };
        a[0].total_cmp(&b[0]).then(by_steps)
    }
}

struct LearnerOffer<R: Rules> {
    family: Family,
    defaults: &'static str,
    build: learn::Build<R>,
}

/// Some [`Rules`] and what the lab may do with them. With none of the methods below, the agents
/// `random` and `greedy` can play it.
pub struct Problem<R: Rules> {
    rules: Arc<R>,
    objective: Objective,
    learners: Vec<LearnerOffer<R>>,
    /// What chance pays on average, for `greedy`; 0 where its outcomes cannot be listed.
    chance_reward: fn(&R, &R::After) -> f64,
    heuristic: Option<MakePolicy<R>>,
    /// Whether the heuristic's values are comparable across states, as a search needs.
    heuristic_is_value: bool,
    solver: Option<Solver<R>>,
    search: Option<Search<R>>,
    follow: Option<Follow<R>>,
    grids: Grids<R>,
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
            follow: Some(follow::worth),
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

    fn arena(&self, step_limit: u64) -> Arena<R> {
        Arena { rules: Arc::clone(&self.rules), step_limit }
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

/// A [`Problem`] of any rules. Make one with `.into()`.
pub struct AnyProblem(pub(in crate::lab) Box<dyn Erased>);

impl<R: Rules> From<Problem<R>> for AnyProblem {
    fn from(problem: Problem<R>) -> Self {
        Self(Box::new(problem))
    }
}

pub(in crate::lab) trait Erased: Send + Sync {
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
    ) -> Result<Box<dyn Trainer>>;
    fn player(&self, request: Request<'_>, agent: &AgentKind) -> Result<Box<dyn Player>>;
    fn solve(&self, request: Request<'_>) -> Result<Optimum>;
    fn worth(&self, policy: &SavedPolicy, step_limit: u64, deadline: Deadline) -> Result<Worth>;
    /// The policy as arrows over its values, if the states lie on a grid.
    fn maps(&self, policy: &SavedPolicy) -> Result<Vec<Canvas>>;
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
        let offered = [
            ("random", true),
            ("greedy", true),
            ("heuristic", self.heuristic.is_some()),
            ("expectimax", self.heuristic_is_value && self.search.is_some()),
            ("optimal", self.solver.is_some()),
        ];
        offered.into_iter().filter_map(|(name, is_offered)| is_offered.then_some(name)).collect()
    }

    fn trainer(
        &self,
        step_limit: u64,
        kind: &Kind,
        settings: &mut Settings,
        basics: Basics,
    ) -> Result<Box<dyn Trainer>> {
        Ok(trainer::new(self.arena(step_limit), self.learner(kind, settings, basics)?))
    }

    fn player(&self, request: Request<'_>, agent: &AgentKind) -> Result<Box<dyn Player>> {
        let arena = self.arena(request.step_limit);
        let policy: Box<dyn Policy<R>> = match agent {
            AgentKind::Random => return Ok(arena.player(Random)),
            AgentKind::Greedy => Box::new(Cloned(ByAfterstate(self.chance_reward))),
            AgentKind::Heuristic => self.written_heuristic().ok_or_else(|| lacks("heuristic"))?,
            AgentKind::Optimal => self.solved(request)?.1,
            AgentKind::Learned(saved) => self.restore(saved)?,
            AgentKind::Expectimax { limits, value } => {
                let search = self
                    .search
                    .ok_or_else(|| lacks("list of its outcomes, which expectimax needs"))?;
                let leaves = match value {
                    Some(saved) => self.restore(saved)?,
                    None => self
                        .written_heuristic()
                        .filter(|_| self.heuristic_is_value)
                        .ok_or_else(|| {
                            lacks("written evaluation for expectimax")
                                .fix("search over a trained run: expectimax:value=RUN")
                        })?,
                };
                search(leaves, *limits)
            }
        };
        Ok(arena.player(BestRated(policy)))
    }

    fn solve(&self, request: Request<'_>) -> Result<Optimum> {
        Ok(self.solved(request)?.0)
    }

    fn worth(&self, policy: &SavedPolicy, step_limit: u64, deadline: Deadline) -> Result<Worth> {
        self.follow.ok_or_else(|| lacks("list of its outcomes"))?(
            &self.rules,
            &*self.restore(policy)?,
            step_limit,
            deadline,
        )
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
