//! One picture of a replay, as plain data.

use crate::base::canvas::Canvas;
use crate::env::any::AnyEnv;
use crate::env::capability::ILLEGAL;
use crate::env::rules::Action;
use crate::env::simulator::Status;
use crate::game::rules::Side;
use crate::policy::agent::Agent;

/// Optimal values that differ by less than this share are equal but for rounding.
const TOLERANCE: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Moment {
    /// The agent has looked at the state and chosen.
    Choosing,
    /// The chosen move is under way. Only an animation needs these frames.
    Moving,
    /// The episode is over. It is still `Running` if someone forfeited.
    Over(Status),
}

/// How an agent saw one action.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ActionValue {
    pub name: String,
    pub legal: bool,
    /// The agent's value for it, if it has values.
    pub value: Option<f64>,
    /// Its probability, if the agent has those instead.
    pub probability: Option<f64>,
    /// Its optimal value, where that is known.
    pub optimal: Option<f64>,
    pub chosen: bool,
}

impl ActionValue {
    /// The agent's own number for it, of either kind.
    pub fn rating(&self) -> Option<f64> {
        self.value.or(self.probability)
    }
}

/// Who is who in a game.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seats {
    pub agent: Side,
    pub mover: Side,
    /// Whether the move is a random one of the opening.
    pub is_opening: bool,
}

impl Seats {
    pub fn of(env: &dyn AnyEnv, agent: Side, is_opening: bool) -> Self {
        Self { agent, mover: env.side(), is_opening }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub board: Canvas,
    /// The steps taken before it.
    pub step: u64,
    /// The rewards earned before it.
    pub total_reward: f64,
    /// Every action, or in a game the legal ones; none once the episode is over.
    pub actions: Vec<ActionValue>,
    pub moment: Moment,
    pub seats: Option<Seats>,
    /// Why the player whose turn it was gave up.
    pub forfeit: Option<String>,
}

impl Frame {
    pub fn last(env: &dyn AnyEnv) -> Self {
        Self {
            board: env.render(),
            step: env.steps(),
            total_reward: env.total_reward(),
            actions: Vec::new(),
            moment: Moment::Over(env.status()),
            seats: None,
            forfeit: None,
        }
    }

    pub fn choosing(
        env: &dyn AnyEnv,
        chosen: Action,
        agent: Option<&dyn Agent>,
        optimal: Option<&[f64]>,
    ) -> Self {
        let legal = env.legal_actions();
        let values = agent.and_then(Agent::action_values);
        let probabilities = agent.and_then(|agent| agent.shown_probabilities(env));
        let describe = |action: Action| {
            let [value, probability, optimal] = [values, probabilities.as_deref(), optimal]
                .map(|values| Some(values?[action]).filter(|&value| value != ILLEGAL));
            ActionValue {
                name: env.action_name(action),
                legal: legal.contains(&action),
                value,
                probability,
                optimal,
                chosen: action == chosen,
            }
        };
        let actions = (0..env.action_count())
            .filter(|action| !env.is_game() || legal.contains(action))
            .map(describe);
        Self { actions: actions.collect(), moment: Moment::Choosing, ..Self::last(env) }
    }

    pub fn chosen(&self) -> Option<&ActionValue> {
        self.actions.iter().find(|action| action.chosen)
    }

    /// How much the chosen action throws away, if that is known and more than nothing.
    pub fn mistake(&self) -> Option<f64> {
        let best = self.actions.iter().filter_map(|action| action.optimal).reduce(f64::max)?;
        Some(best - self.chosen()?.optimal?).filter(|&loss| loss > TOLERANCE * best.abs().max(1.0))
    }
}
