use std::io::{self, BufRead, Write};

use serde::Deserialize;
use serde_json::{Value, json};

use super::output::{self, Done};
use crate::base::names;
use crate::base::seed::Stream;
use crate::env::any::AnyEnv;
use crate::policy::agent::Agent;
use crate::{Error, Lab, Result};

const COMMANDS: [&str; 6] = ["state", "new", "set", "play", "move", "undo"];

#[derive(clap::Args)]
pub struct Arguments {
    /// A spec such as connect-four or 2048, a config file or a run folder
    game: String,
    /// The agent that is asked for moves [default: a search, or the best that the environment has]
    agent: Option<String>,
}

/// Other keys are ignored, so that a referee's request is one.
#[derive(Deserialize)]
struct Request {
    cmd: String,
    position: Option<String>,
    #[serde(rename = "move")]
    action: Option<Value>,
    seed: Option<u64>,
}

struct Engine<'a> {
    agent: Box<dyn Agent + 'a>,
    live: Box<dyn AnyEnv>,
    earlier: Vec<Box<dyn AnyEnv>>,
}

impl Arguments {
    pub fn run(self, lab: &Lab) -> Done {
        let environment = lab.environment(&self.game)?;
        output::notes(&environment.notes);
        let (strategy, _) =
            environment.enter(&self.agent.unwrap_or_else(|| environment.entry.expert()))?;
        let mut engine =
            Engine { agent: strategy.agent(), live: environment.live(None)?, earlier: Vec::new() };
        engine.begin(0);
        for line in io::stdin().lock().split(b'\n') {
            let line = line?;
            let line = encoding_rs::UTF_8.decode(&line).0;
            if line.trim().is_empty() {
                continue;
            }
            let (answer, mut reply) = (engine.obey(&line), json!(engine.live.situation()));
            match answer {
                Ok(None) => {}
                Ok(Some(name)) => reply["move"] = name.into(),
                Err(error) => reply["error"] = error.in_one_line().into(),
            }
            writeln!(io::stdout(), "{reply}")?;
        }
        Ok(())
    }
}

impl Engine<'_> {
    fn begin(&mut self, seed: u64) {
        let seed = Stream::EvaluationEpisode.seed(seed, 0);
        self.live.reset(seed);
        self.earlier.clear();
        self.agent.begin(seed);
    }

    /// Gives the move that was asked for, if one was. A request that fails changes nothing.
    fn obey(&mut self, line: &str) -> Result<Option<String>> {
        let request: Request = serde_json::from_str(line).map_err(|error| {
            Error::input(format!("this is not a request: {error}"))
                .fix("write one such as {\"cmd\": \"state\"}")
        })?;
        let needs = |key: &str| Error::input(format!("`{}` needs `{key}`", request.cmd));
        let mut next = self.live.fork();
        if let Some(position) = &request.position {
            next.set_position(position)?;
        }
        let mut answer = None;
        match request.cmd.as_str() {
            "state" => return Ok(None),
            "new" => {
                self.begin(request.seed.unwrap_or(0));
                return Ok(None);
            }
            "undo" => {
                return self
                    .earlier
                    .pop()
                    .map(|earlier| self.live = earlier)
                    .map(|()| None)
                    .ok_or_else(|| Error::input("there is nothing to take back"));
            }
            "set" if request.position.is_none() => return Err(needs("position")),
            "set" => {}
            "play" => {
                let name = request
                    .action
                    .as_ref()
                    .map(|name| name.as_str().map_or(name.to_string(), str::to_owned));
                next.step(next.situation().action_named(&name.ok_or_else(|| needs("move"))?)?)?;
            }
            "move" if next.legal_actions().is_empty() => {
                return Err(Error::input("the game is over").fix("send `new` or `set`"));
            }
            "move" => answer = Some(next.action_name(self.agent.act(&*next)?)),
            other => return Err(names::unknown("command", other, &COMMANDS)),
        }
        if answer.is_none() || request.position.is_some() {
            self.earlier.push(std::mem::replace(&mut self.live, next));
        }
        Ok(answer)
    }
}
