//! A search over someone's evaluation function, which may give what no search can use.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::base::error::{Error, Result};
use crate::env::any::AnyEnv;
use crate::env::rules::Action;
use crate::policy::agent::{Agent, Strategy};
use crate::search::evaluation_function::EvaluationFunction;

/// The search that `build` makes over `function`. Its agents fail once that has given no finite number.
pub(crate) fn checked(
    name: &str,
    function: EvaluationFunction,
    build: impl FnOnce(EvaluationFunction) -> Result<Arc<dyn Strategy>>,
) -> Result<Arc<dyn Strategy>> {
    let has_failed = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&has_failed);
    let search = build(Arc::new(move |state| {
        let value = function(state);
        if value.is_finite() {
            return value;
        }
        flag.store(true, Relaxed);
        0.0
    }))?;
    Ok(Arc::new(Checked { name: name.to_owned(), search, has_failed }))
}

struct Checked {
    name: String,
    search: Arc<dyn Strategy>,
    has_failed: Arc<AtomicBool>,
}

impl Strategy for Checked {
    fn agent(&self) -> Box<dyn Agent + '_> {
        Box::new(CheckedAgent { of: self, search: self.search.agent() })
    }
}

struct CheckedAgent<'a> {
    of: &'a Checked,
    search: Box<dyn Agent + 'a>,
}

impl Agent for CheckedAgent<'_> {
    fn begin(&mut self, episode_seed: u64) {
        self.search.begin(episode_seed);
    }

    fn act(&mut self, env: &dyn AnyEnv) -> Result<Action> {
        let action = self.search.act(env);
        if self.of.has_failed.load(Relaxed) {
            let cause = format!("the evaluation function `{}` gave infinity or NaN", self.of.name);
            return Err(
                Error::input(cause).fix("give a finite number: the search finds endings itself")
            );
        }
        action
    }

    fn explain(&mut self) {
        self.search.explain();
    }

    fn action_values(&self) -> Option<&[f64]> {
        self.search.action_values()
    }
}
