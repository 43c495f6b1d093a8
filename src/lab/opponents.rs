//! Whom a game's learner trains against, and whom it is measured against.

use super::environment::Environment;
use crate::base::error::Result;
use crate::base::settings::Settings;
use crate::learn::entry::LearnerEntry;
use crate::policy::agent::Strategy;
use crate::store::journal::OPPONENT_PREFIX;
use std::sync::Arc;

const SELF_PLAY: &str = "self";
const USUAL_OPPONENTS: [&str; 2] = ["random", "heuristic"];

pub(crate) struct Opponent {
    pub strategy: Arc<dyn Strategy>,
    pub label: String,
    pub column: String,
}

pub(super) fn column_of(label: &str) -> String {
    OPPONENT_PREFIX.to_owned()
        + &label.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

/// The agent that `[train]` names; `None` for self-play.
pub(super) fn given_opponent(train: &Settings) -> Result<Option<String>> {
    Ok(train.text("opponent")?.filter(|agent| agent != SELF_PLAY))
}

pub(super) fn given_eval_opponents(eval: &Settings) -> Result<Option<Vec<String>>> {
    if eval.is_array("vs") {
        return eval.array("vs", "a list of agents in quotes");
    }
    Ok(eval.text("vs")?.map(|agent| vec![agent]))
}

/// Whether `key` has a meaning here. It is an error if it has none, but is given.
fn applies(settings: &Settings, key: &str, environment: &Environment<'_>) -> Result<bool> {
    match settings.layer(key) {
        Some(_) if !environment.entry.is_game => {
            Err(environment.has_no_opponent().at(settings.place(key)))
        }
        _ => Ok(environment.entry.is_game),
    }
}

/// Reads `train.opponent`; `None` for self-play.
pub(super) fn read_opponent(
    train: &mut Settings,
    environment: &Environment<'_>,
    learner: &LearnerEntry,
) -> Result<Option<Arc<dyn Strategy>>> {
    if !applies(train, "opponent", environment)? {
        return Ok(None);
    }
    // In self-play the discount factor's sign tells a learner that the turn has passed.
    let usual = if learner.takes("gamma") { SELF_PLAY } else { "random" };
    let agent = train.text("opponent")?.unwrap_or_else(|| usual.to_owned());
    if agent == SELF_PLAY && usual != SELF_PLAY {
        return Err(train
            .error("opponent", format!("cannot be `self`: `{}` learns for one side", learner.name))
            .fix("name an agent, such as `random` or `heuristic`"));
    }
    train.record("opponent", agent.clone());
    let opponent = (agent != SELF_PLAY)
        .then(|| environment.opponent(&agent).map(|opponent| opponent.0))
        .transpose();
    opponent.map_err(|error| error.at(train.place("opponent")))
}

/// Reads `eval.vs`: an agent, or a list of them.
pub(super) fn read(eval: &mut Settings, environment: &Environment<'_>) -> Result<Vec<Opponent>> {
    if !applies(eval, "vs", environment)? {
        return Ok(Vec::new());
    }
    let agents =
        given_eval_opponents(eval)?.unwrap_or_else(|| USUAL_OPPONENTS.map(str::to_owned).to_vec());
    if agents.is_empty() {
        return Err(eval
            .error("vs", "is empty")
            .fix("name an agent; for no evaluation, set eval.episodes = 0"));
    }
    eval.record("vs", agents.clone());
    let mut opponents: Vec<Opponent> = Vec::new();
    for agent in agents {
        let (strategy, label) =
            environment.opponent(&agent).map_err(|error| error.at(eval.place("vs")))?;
        let column = column_of(&label);
        if opponents.iter().any(|known| known.column == column) {
            return Err(eval
                .error("vs", format!("names `{label}` twice"))
                .fix("remove one, or give it a `label=`"));
        }
        opponents.push(Opponent { strategy, label, column });
    }
    Ok(opponents)
}
