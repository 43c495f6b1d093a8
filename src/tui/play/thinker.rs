//! An agent on a thread of its own, so that the screen stays live while it thinks.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use crate::base::error::Result;
use crate::env::rules::Action;
use crate::eval::erased::thread_failed;
use crate::eval::live::Live;
use crate::lab::Lab;

pub(super) struct Thinker {
    questions: Sender<(u64, Box<dyn Live>)>,
    answers: Receiver<(u64, Result<Action>)>,
    /// The number of the latest question, and whether its answer is still wanted.
    asked: u64,
    pub is_thinking: bool,
}

impl Thinker {
    /// `env` is the environment's config. The agent is made at the first question, since that can be slow.
    pub fn new(lab: &Arc<Lab>, env: &str, agent: &str, seed: u64) -> Self {
        let ((questions, asked), (answered, answers)) =
            (mpsc::channel::<(u64, Box<dyn Live>)>(), mpsc::channel());
        let (lab, env, agent) = (Arc::clone(lab), env.to_owned(), agent.to_owned());
        std::thread::spawn(move || {
            let mut questions = std::iter::from_fn(|| {
                asked.recv().ok().map(|first| asked.try_iter().last().unwrap_or(first))
            })
            .peekable();
            while let Some(&(number, _)) = questions.peek() {
                let served = lab.environment_in(&env).and_then(|env| env.enter(&agent)).and_then(
                    |(contestant, _)| {
                        let mut adviser = contestant.adviser();
                        adviser.begin(seed)?;
                        questions.by_ref().for_each(|(number, live)| {
                            drop(answered.send((number, adviser.advise(&*live))))
                        });
                        Ok(())
                    },
                );
                if let Err(error) = served {
                    questions.next();
                    drop(answered.send((number, Err(error))));
                }
            }
        });
        Self { questions, answers, asked: 0, is_thinking: false }
    }

    pub fn ask(&mut self, live: &dyn Live) {
        (self.asked, self.is_thinking) = (self.asked + 1, true);
        drop(self.questions.send((self.asked, live.fork())));
    }

    /// The answer to the latest question, if it is wanted and comes within `time`.
    pub fn answer(&mut self, time: Duration) -> Option<Result<Action>> {
        while self.is_thinking {
            let answer = match self.answers.recv_timeout(time) {
                Ok((number, _)) if number != self.asked => continue,
                Ok((_, answer)) => answer,
                Err(RecvTimeoutError::Timeout) => return None,
                Err(RecvTimeoutError::Disconnected) => Err(thread_failed()),
            };
            self.is_thinking = false;
            return Some(answer);
        }
        None
    }
}
