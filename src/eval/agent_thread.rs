//! An agent on a thread of its own. An agent borrows its strategy, so this is how one is kept; and a
//! screen stays live while it thinks.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crate::base::error::{Error, ErrorKind, Result};
use crate::env::any::AnyEnv;
use crate::env::rules::Action;
use crate::policy::agent::Strategy;

struct Question {
    number: u64,
    episode_seed: u64,
    env: Box<dyn AnyEnv>,
}

pub(crate) struct Answer {
    pub action: Action,
    pub action_values: Option<Vec<f64>>,
}

/// The thread ends when this is dropped.
pub(crate) struct AgentThread {
    questions: Sender<Question>,
    answers: Mutex<Receiver<(u64, Result<Answer>)>>,
    /// The number of the latest question.
    asked: u64,
    /// Whether its answer is still wanted.
    pub is_thinking: bool,
}

impl AgentThread {
    /// `make` is called at the first question, since it can be slow, and again after it has failed.
    pub fn spawn(make: impl Fn() -> Result<Arc<dyn Strategy>> + Send + 'static) -> Self {
        let (questions, asked) = mpsc::channel();
        let (answered, answers) = mpsc::channel();
        std::thread::spawn(move || serve(&make, &asked, &answered));
        Self { questions, answers: Mutex::new(answers), asked: 0, is_thinking: false }
    }

    /// The agent starts afresh unless this is a later step of the episode that it was last asked about.
    pub fn ask(&mut self, episode_seed: u64, env: Box<dyn AnyEnv>) {
        self.asked += 1;
        self.is_thinking = true;
        drop(self.questions.send(Question { number: self.asked, episode_seed, env }));
    }

    /// The answer to the latest question, if it is wanted and comes within `time`.
    pub fn answer(&mut self, time: Duration) -> Option<Result<Answer>> {
        let answers = self.answers.get_mut().unwrap_or_else(PoisonError::into_inner);
        while self.is_thinking {
            let answer = match answers.recv_timeout(time) {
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

/// Its panic has been reported by the time that this is.
pub(crate) fn thread_failed() -> Error {
    Error::new(ErrorKind::Rules, "the agent's thread has failed")
}

fn serve(
    make: &dyn Fn() -> Result<Arc<dyn Strategy>>,
    asked: &Receiver<Question>,
    answered: &Sender<(u64, Result<Answer>)>,
) -> Option<()> {
    let latest = || asked.recv().ok().map(|first| asked.try_iter().last().unwrap_or(first));
    let mut question = latest()?;
    let strategy = loop {
        match make() {
            Ok(strategy) => break strategy,
            Err(error) => answered.send((question.number, Err(error))).ok()?,
        }
        question = latest()?;
    };
    let mut agent = strategy.agent();
    let mut last: Option<(u64, u64)> = None;
    loop {
        let Question { number, episode_seed, env } = question;
        if !last.is_some_and(|(seed, steps)| seed == episode_seed && steps < env.steps()) {
            agent.begin(episode_seed);
        }
        last = Some((episode_seed, env.steps()));
        let answer = agent.act(&*env).map(|action| Answer {
            action,
            action_values: agent.action_values().map(<[f64]>::to_vec),
        });
        answered.send((number, answer)).ok()?;
        question = latest()?;
    }
}
