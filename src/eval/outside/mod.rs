//! Agents that are not ours: another program, or a function of the caller's.

mod files;
pub(crate) mod process;
pub(crate) mod tournament;

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::situation::Situation;
use crate::base::deadline::Deadline;
use crate::base::error::{Error, ErrorKind, Result};
use crate::env::any::AnyEnv;
use crate::env::rules::Action;
use crate::policy::agent::{Agent, Strategy};
use files::FilePlayer;
use process::{Clock, Process};

/// A program that gives this many illegal moves in a row forfeits.
const MAX_ILLEGAL: u64 = 10;
/// A function may waste steps, as in Gymnasium. But one that wastes this many in a row is stuck.
const MAX_IDLE: u64 = 200;

pub(crate) type Choose = Arc<dyn Fn(&Situation) -> Result<Action> + Send + Sync>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Protocol {
    /// Started once for each move.
    Tournament,
    /// The tournament's other form: two files, shared with a process that lasts for an episode.
    Files,
    /// A line each way, to a process that lasts for an episode.
    Json,
}

#[derive(Clone)]
pub(crate) struct Program {
    pub command: Vec<String>,
    /// By default, whichever suits the environment.
    pub protocol: Option<Protocol>,
    pub time: Duration,
    /// What a process that stays running gets on top for its first move.
    pub start_time: Duration,
}

impl Program {
    /// Starts it and ends it, so that a slip in its name is bad input and not a thousand forfeits.
    pub fn try_starting(&self) -> Result<()> {
        if self.protocol == Some(Protocol::Files) {
            FilePlayer::start(&self.command, "").map(drop)
        } else {
            Process::start(&self.command, None).map(drop)
        }
    }
}

#[derive(Clone)]
pub(crate) enum Outsider {
    Program(Program),
    Function(Choose),
}

pub(crate) struct Refereed {
    pub outsider: Outsider,
    /// Ends the wait for a program.
    pub deadline: Deadline,
}

impl Strategy for Refereed {
    fn agent(&self) -> Box<dyn Agent + '_> {
        Box::new(OutsideAgent { referee: self, link: Link::default(), idle: 0 })
    }
}

struct OutsideAgent<'a> {
    referee: &'a Refereed,
    link: Link,
    /// How many of a function's latest actions were illegal.
    idle: u64,
}

impl Agent for OutsideAgent<'_> {
    fn begin(&mut self, _: u64) {
        self.end();
    }

    fn act(&mut self, env: &dyn AnyEnv) -> Result<Action> {
        let situation = env.situation();
        match &self.referee.outsider {
            Outsider::Program(program) => {
                self.link.ask(program, &situation, &self.referee.deadline)
            }
            Outsider::Function(choose) => {
                let action = choose(&situation)?;
                let is_legal = situation.actions.contains(&action);
                if env.is_game() && !is_legal && action < situation.action_count {
                    return Err(env.illegal_move(action));
                }
                self.idle = if is_legal { 0 } else { self.idle + 1 };
                if self.idle >= MAX_IDLE {
                    return Err(forfeit(format!(
                        "it chose {MAX_IDLE} illegal actions in a row, so it needs their mask"
                    )));
                }
                Ok(action)
            }
        }
    }

    fn end(&mut self) {
        self.link = Link::default();
        self.idle = 0;
    }
}

fn forfeit(why: impl Into<String>) -> Error {
    Error::new(ErrorKind::Forfeit, why)
}

/// What there is of a program during one episode.
#[derive(Default)]
struct Link {
    process: Option<Process>,
    file_player: Option<FilePlayer>,
    /// The tournament's move number counts these too.
    illegal_moves: u64,
}

impl Link {
    fn ask(
        &mut self,
        program: &Program,
        situation: &Situation,
        deadline: &Deadline,
    ) -> Result<Action> {
        let mut complaint: Option<Error> = None;
        // All tries share the move's time. In the tournament each is a move of its own.
        let clock = self.clock(program, deadline);
        for _ in 0..MAX_ILLEGAL {
            let named = match program.protocol {
                Some(Protocol::Tournament) => self.ask_once(program, situation, deadline),
                Some(Protocol::Files) => self.ask_by_files(program, situation, deadline),
                _ => self.ask_running(program, situation, complaint.as_ref(), clock),
            };
            match named.and_then(|name| situation.action_named(&name)) {
                Err(error) if error.kind() == ErrorKind::Input => complaint = Some(error),
                answered => return answered,
            }
            self.illegal_moves += 1;
        }
        let last = complaint.as_ref().map_or("", Error::cause);
        Err(forfeit(format!("it gave {MAX_ILLEGAL} illegal moves in a row; the last: {last}")))
    }

    /// For a program that stays running.
    fn clock<'a>(&self, program: &Program, deadline: &'a Deadline) -> Clock<'a> {
        let is_started = self.process.is_some() || self.file_player.is_some();
        let time = if is_started { program.time } else { program.time + program.start_time };
        Clock::start(time, deadline)
    }

    fn question(&self, situation: &Situation) -> String {
        let number = situation.step + self.illegal_moves;
        tournament::question(number, situation.total_reward, &situation.position)
    }

    fn ask_once(
        &self,
        program: &Program,
        situation: &Situation,
        deadline: &Deadline,
    ) -> Result<String> {
        let clock = Clock::start(program.time, deadline);
        let mut process = Process::start(&program.command, None).map_err(lost)?;
        process.send(self.question(situation));
        process.close_input();
        tournament::read_answer(&process.next_line("", clock)?, "a name").map(str::to_owned)
    }

    fn ask_by_files(
        &mut self,
        program: &Program,
        situation: &Situation,
        deadline: &Deadline,
    ) -> Result<String> {
        let clock = self.clock(program, deadline);
        let number = situation.step + self.illegal_moves;
        let question = self.question(situation);
        let player = match &mut self.file_player {
            Some(player) => {
                player.ask(&question, clock)?;
                player
            }
            none => none.insert(FilePlayer::start(&program.command, &question).map_err(lost)?),
        };
        player.answer(number, clock).map(str::to_owned)
    }

    fn ask_running(
        &mut self,
        program: &Program,
        situation: &Situation,
        complaint: Option<&Error>,
        clock: Clock<'_>,
    ) -> Result<String> {
        let process = match &mut self.process {
            Some(process) => process,
            none => none.insert(Process::start(&program.command, None).map_err(lost)?),
        };
        let mut request = json!({ "cmd": "move", "ms": program.time.as_millis() as u64 });
        if let (Value::Object(request), Value::Object(state)) = (&mut request, json!(situation)) {
            request.extend(state);
            request.extend(complaint.map(|error| ("error".to_owned(), error.cause().into())));
        }
        process.send(format!("{request}\n"));
        let line = process.next_line("{", clock)?;
        match serde_json::from_str::<Value>(&line).as_ref().map(|reply| &reply["move"]) {
            Ok(Value::String(name)) => Ok(name.clone()),
            Ok(Value::Number(name)) => Ok(name.to_string()),
            _ => Err(Error::input(format!(
                "`{}` is not a line such as {{\"move\": \"{}\"}}",
                process::brief(&line),
                situation.legal[0]
            ))),
        }
    }
}

/// A program that could be started at first, and now cannot.
fn lost(error: Error) -> Error {
    if error.kind() == ErrorKind::Input { forfeit(error.cause()) } else { error }
}
