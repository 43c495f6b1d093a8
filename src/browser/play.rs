//! A round that people play. The page keeps its saves and scores, in the terminal's formats.

use std::path::Path;
use std::sync::Arc;

use rand::seq::IndexedRandom;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{board, slides};
use crate::base::canvas::Canvas;
use crate::base::error::{Error, Result};
use crate::base::seed::Stream;
use crate::base::text::Text;
use crate::base::{files, number};
use crate::env::rules::Action;
use crate::env::simulator::Status;
use crate::lab::Lab;
use crate::lab::play::round::{LEVELS, Round};
use crate::lab::play::saved::{MAX_NAME, Player};
use crate::lab::play::scores::Scores;
use crate::lab::play::steering::{self, Wheel};
use crate::policy::agent::Strategy;
use crate::registry::entry::Entry;
use crate::store::{read_json, write_json};

const MAX_MOVES_LISTED: usize = 200;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(super) enum Request {
    /// Everything that can be played, each with a picture.
    Gallery,
    Begin {
        /// A spec, a preset or a file.
        env: String,
        /// In a game the opponent, which may be `person`. Alone, who gives the hints.
        agent: Option<String>,
        hints: Option<String>,
        is_second: bool,
        seed: u64,
    },
    Resume {
        saved: String,
    },
    #[serde(untagged)]
    AtTable(Command),
}

/// A move that has come too late, as the second of a double click does, gets `null` and changes nothing.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(super) enum Command {
    Look,
    Save,
    Move {
        action: Action,
    },
    /// Lets the agent whose turn it is move: the opponent, or for a person the one that gives hints.
    AgentMove,
    /// A step of real time, after these presses of the arrows, and with this one held down.
    Tick {
        pressed: Vec<usize>,
        held: Option<usize>,
    },
    Hint,
    Undo,
    /// This round's league. With a `name`, a finished round is entered first.
    Scores {
        stored: Option<String>,
        name: Option<String>,
    },
}

#[derive(Default)]
pub(super) struct Play {
    table: Option<Table>,
}

struct Table {
    round: Round,
    wheel: Wheel,
    /// By spec, since a solver's or a network's is slow to make.
    strategies: Vec<(String, Arc<dyn Strategy>)>,
}

impl Play {
    pub fn respond(&mut self, lab: &Lab, request: Request) -> Result<Value> {
        match request {
            Request::Gallery => {
                Ok(lab.registry.environments.iter().map(|entry| exhibit(lab, entry)).collect())
            }
            Request::Begin { env, agent, hints, is_second, seed } => {
                let mut players = Player::usual().to_vec();
                let mut hints = hints;
                if lab.environment(&env)?.entry.is_game {
                    let agent = agent.unwrap_or_else(|| LEVELS[1].to_owned());
                    if agent != "person" {
                        let seat = usize::from(!is_second);
                        players[seat].name.clone_from(&agent);
                        players[seat].agent = Some(agent);
                    }
                } else {
                    hints = hints.or(agent);
                }
                self.sit_down(lab, Round::new(lab, &env, players, hints.as_deref(), seed)?)
            }
            Request::Resume { saved } => {
                self.sit_down(lab, Round::resume(lab, from_stored("the saved game", &saved)?)?)
            }
            Request::AtTable(command) => {
                let no_round = || Error::input("no game has begun").fix("choose one");
                self.table.as_mut().ok_or_else(no_round)?.obey(lab, command)
            }
        }
    }

    fn sit_down(&mut self, lab: &Lab, round: Round) -> Result<Value> {
        let environment = lab.environment_in(&round.saved.env)?;
        let live = &*round.live;
        let step_time = round.guide.row_time.or(live.render().step_time());
        let setup = json!({
            "kind": round.kind,
            "config": round.saved.env,
            "rules": round.guide.rules_in_words(),
            "variants": round.guide.variants,
            "levels": LEVELS,
            "agents": environment.agent_names(),
            "players": round.saved.players,
            "hints_from": round.saved.hints_from,
            "actions": (0..live.action_count()).map(|action| live.action_name(action)).collect::<Value>(),
            "arrows": ([0, 1, 2, 3].map(|direction| steering::action_for(&round, direction))),
            "step_seconds": step_time.map(|time| time.as_secs_f64()),
            "has_lanes": round.guide.row_time.is_some(),
            "is_drawable": environment.entry.palette.is_some(),
            "notes": round.notes,
        });
        let old = self.table.take().filter(|old| old.round.saved.env == round.saved.env);
        let strategies = old.map(|old| old.strategies).unwrap_or_default();
        let table = self.table.insert(Table { round, wheel: Wheel::default(), strategies });
        Ok(json!({ "setup": setup, "position": table.position(None) }))
    }
}

impl Table {
    fn obey(&mut self, lab: &Lab, command: Command) -> Result<Value> {
        let round = &mut self.round;
        let action = match command {
            Command::Look => return Ok(self.position(None)),
            Command::Save => return Ok(to_stored(&round.to_saved())?.into()),
            Command::Scores { stored, name } => return self.scores(stored, name),
            Command::Undo => {
                self.wheel = Wheel::default();
                return Ok(round.undo().map_or(Value::Null, |()| self.position(None)));
            }
            _ if round.is_over() => return Ok(Value::Null),
            Command::Hint => return Ok(self.ask(lab)?.into()),
            Command::AgentMove => self.ask(lab)?,
            Command::Tick { pressed, held } => self.steered(&pressed, held)?,
            Command::Move { action } => {
                if !round.is_persons_turn() || !round.live.legal_actions().contains(&action) {
                    return Ok(Value::Null);
                }
                action
            }
        };
        let live = &*self.round.live;
        let before = (live.render(), live.total_reward());
        self.round.play(action)?;
        Ok(self.position(Some(before)))
    }

    fn ask(&mut self, lab: &Lab) -> Result<Action> {
        let round = &mut self.round;
        let opponent = round.opponent().filter(|_| !round.is_persons_turn());
        round.saved.assisted |= opponent.is_none();
        let spec = opponent.unwrap_or_else(|| round.hinter());
        let index = match self.strategies.iter().position(|known| known.0 == spec) {
            Some(index) => index,
            None => {
                let (strategy, _) = lab.environment_in(&round.saved.env)?.enter(&spec)?;
                self.strategies.push((spec, strategy));
                self.strategies.len() - 1
            }
        };
        let mut agent = self.strategies[index].1.agent();
        // An agent lasts for one move, so each needs luck of its own.
        agent.begin(Stream::Choices.seed(round.saved.seed, round.live.steps()));
        agent.act(&*round.live)
    }

    fn steered(&mut self, pressed: &[usize], held: Option<usize>) -> Result<Action> {
        let round = &self.round;
        let action = if round.guide.row_time.is_some() {
            for &direction in pressed {
                self.wheel.turn(round, direction);
            }
            self.wheel.next_action(round)
        } else {
            let direction = held.or(pressed.last().copied()).filter(|&direction| direction < 4);
            let pushed = direction.and_then(|direction| steering::action_for(round, direction));
            pushed.or_else(|| steering::idle_action(round))
        };
        action.ok_or_else(|| Error::input("this cannot be steered with the arrows"))
    }

    /// `before` is the picture and the return before the move that was just made.
    fn position(&self, before: Option<(Canvas, f64)>) -> Value {
        let round = &self.round;
        let live = &*round.live;
        let picture = live.render();
        let slides = before.as_ref().and_then(|(before, _)| {
            let action = round.history.last()?.0;
            Some(slides::between(before.scene.as_deref()?, action, picture.scene.as_deref()?))
        });
        let latest = &round.history[round.history.len().saturating_sub(MAX_MOVES_LISTED)..];
        json!({
            "board": board::json(&picture),
            "slides": slides,
            "legal": live.legal_actions(),
            "mover": live.side() as usize,
            "is_over": round.is_over(),
            "is_truncated": live.status() == Status::Truncated,
            "is_persons_turn": round.is_persons_turn(),
            "winner": round.winner().map(|side| side as usize),
            "score": number::short(live.total_reward()),
            "reward": before.map(|(_, total)| number::short(live.total_reward() - total)),
            "steps": live.steps(),
            "moves": latest.iter().map(|&(action, side)| json!([action, side as usize])).collect::<Value>(),
            "can_undo": round.history.iter().any(|&(_, side)| round.player(side).agent.is_none()),
        })
    }

    fn scores(&self, stored: Option<String>, name: Option<String>) -> Result<Value> {
        let mut scores = match stored {
            Some(text) => from_stored("the list of high scores", &text)?,
            None => Scores::default(),
        };
        let league = self.round.league();
        let mut entered = None;
        if let Some((mut score, name)) = self.round.score().zip(name)
            && scores.is_high(&league, &score)
        {
            score.name = name.chars().take(MAX_NAME).collect();
            let place = scores.place_of(&league, &score);
            scores.enter(&league, score);
            entered = Some(json!({ "place": place, "stored": to_stored(&scores)? }));
        }
        Ok(json!({ "rows": scores.leagues.get(&league), "entered": entered }))
    }
}

/// A few random moves make a board look lived in.
fn exhibit(lab: &Lab, entry: &Entry) -> Value {
    const MOVES: usize = 12;
    let picture = || {
        let mut live = lab.environment(entry.name).ok()?.live(None).ok()?;
        let mut rng = Stream::Choices.rng(1);
        for _ in 0..MOVES {
            let mut next = live.fork();
            next.step(*live.legal_actions().choose(&mut rng)?).ok()?;
            if next.status() == Status::Running {
                live = next;
            }
        }
        Some(board::json(&live.render()))
    };
    json!({ "name": entry.name, "about": entry.about, "is_game": entry.is_game, "board": picture() })
}

/// By way of a file, so that the reader of the terminal's files checks it.
fn from_stored<T: DeserializeOwned>(what: &str, text: &str) -> Result<T> {
    let path = Path::new(what);
    files::write_whole(path, &[text.as_bytes()])?;
    let refuse = |error: Error| match error.cause().contains("damaged") {
        true => Error::input(format!("{what} is damaged")).fix("nothing else is lost"),
        false => error,
    };
    Ok(read_json(path).map_err(refuse)?.expect("it has just been written"))
}

fn to_stored(content: &impl Serialize) -> Result<String> {
    let path = Path::new("stored.json");
    write_json(path, content)?;
    Ok(Text::read(path)?.content)
}
