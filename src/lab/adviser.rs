//! Any agent, asked for its move in an episode that the caller steps.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, PoisonError};

use super::Lab;
use super::session::Session;
use crate::base::error::{Error, Result};
use crate::env::rules::Action;
use crate::env::simulator::Status;
use crate::eval::erased::thread_failed;
use crate::eval::live::Live;

/// An agent that chooses moves for a [`Session`]. It starts afresh with each episode.
pub struct Adviser {
    env: String,
    /// An agent borrows its strategy, so both live on a thread, which ends with this sender.
    questions: Sender<(u64, Box<dyn Live>)>,
    answers: Mutex<Receiver<Result<Action>>>,
}

impl Lab {
    /// Makes an agent ready to play in an environment or a game.
    pub fn adviser(&self, agent: &str, env: &str) -> Result<Adviser> {
        let (contestant, _, environment) = self.place(agent, Some(env))?;
        let ((questions, asked), (answered, answers)) =
            (mpsc::channel::<(u64, Box<dyn Live>)>(), mpsc::channel());
        std::thread::spawn(move || {
            let (mut agent, mut last) = (contestant.adviser(), None);
            asked.iter().try_for_each(|(seed, live)| {
                let goes_on = last
                    .replace((seed, live.steps()))
                    .is_some_and(|last| last.0 == seed && last.1 < live.steps());
                let begun = if goes_on { Ok(()) } else { agent.begin(seed) };
                answered.send(begun.and_then(|()| agent.advise(&*live)))
            })
        });
        Ok(Adviser { env: environment.to_string(), questions, answers: Mutex::new(answers) })
    }
}

impl Adviser {
    /// The action that the agent would take now.
    pub fn choose(&mut self, session: &Session) -> Result<Action> {
        if session.name() != self.env {
            return Err(Error::input(format!(
                "this agent plays {}, not {}",
                self.env,
                session.name()
            ))
            .fix("make one for each environment"));
        }
        if session.status() != Status::Running {
            return Err(Error::input("the episode is over").fix("call reset first"));
        }
        let answers = self.answers.get_mut().unwrap_or_else(PoisonError::into_inner);
        let asked = self.questions.send((session.seed, session.live.fork()));
        let answer = asked.ok().and_then(|()| answers.recv().ok());
        answer.ok_or_else(thread_failed)?
    }
}
