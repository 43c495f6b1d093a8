//! Agents whose environment's type is hidden, so that the lab can hold them and bring them together.

use std::any::Any;
use std::sync::Arc;

use super::live::Live;
use super::{Agent, Strategy};
use crate::base::error::{Error, ErrorKind, Result};
use crate::env::rules::{Action, Rules};

/// A strategy for any rules. It may be used only with the environment that made it.
#[derive(Clone)]
pub(crate) struct Contestant(Arc<dyn Erased>);

trait Erased: Any + Send + Sync {
    fn adviser(&self) -> Box<dyn Adviser + '_>;
}

/// An [`Agent`] for an episode that someone else is stepping.
pub(crate) trait Adviser {
    fn begin(&mut self, seed: u64) -> Result<()>;

    fn advise(&mut self, live: &dyn Live) -> Result<Action>;
}

/// For an agent on a thread of its own, whose panic has been reported by the time that this is.
pub(crate) fn thread_failed() -> Error {
    Error::new(ErrorKind::Rules, "the agent's thread has failed")
}

impl Contestant {
    pub fn new<R: Rules>(strategy: impl Strategy<R> + 'static) -> Self {
        Self(Arc::new(Arc::new(strategy) as Arc<dyn Strategy<R>>))
    }

    pub fn strategy<R: Rules>(&self) -> Arc<dyn Strategy<R>> {
        let any: &dyn Any = &*self.0;
        Arc::clone(any.downcast_ref().expect("a contestant stays in its environment"))
    }

    pub fn adviser(&self) -> Box<dyn Adviser + '_> {
        self.0.adviser()
    }
}

impl<R: Rules> Erased for Arc<dyn Strategy<R>> {
    fn adviser(&self) -> Box<dyn Adviser + '_> {
        Box::new(self.agent())
    }
}

impl<R: Rules> Adviser for Box<dyn Agent<R> + '_> {
    fn begin(&mut self, seed: u64) -> Result<()> {
        Agent::begin(&mut **self, seed)
    }

    fn advise(&mut self, live: &dyn Live) -> Result<Action> {
        self.act(live.simulator().downcast_ref().expect("a contestant stays in its environment"))
    }
}
