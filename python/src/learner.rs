//! A Python class as a learner. `_instance.Instance` stands between the two.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use icelab::rand::RngExt;
use icelab::{
    Action, Episode, Key, Learner, LearnerEntry, Policy, Result, Rng, Settings, State, Task,
    Tensors,
};
use numpy::{IntoPyArray, PyArray1};
use pyo3::intern;
use pyo3::prelude::*;

use crate::arrays::{form, from_tensors, mask, to_tensors};
use crate::worker::Job;

/// The attributes of a `_learner.LearnerClass`.
#[derive(FromPyObject)]
pub struct LearnerClass {
    name: String,
    keys: Vec<String>,
    /// TOML, for the keys whose defaults it can write.
    defaults: String,
}

impl LearnerClass {
    /// `build` makes an instance from the class's name, its keys' values as TOML, and the task.
    pub fn entry(self, build: Arc<Py<PyAny>>, job: Job) -> LearnerEntry {
        let name = interned(&self.name);
        let keys = self.keys.iter().map(|key| Key::new(interned(key), "a parameter of the class"));
        let keys: &'static [Key] = keys.collect::<Vec<_>>().leak();
        let build = move |settings: &mut Settings, task: &Task| {
            let mut values = toml::Table::new();
            for key in keys {
                if let Some(value) = settings.value::<Option<toml::Value>>(key.name, None)? {
                    values.insert(key.name.to_owned(), value);
                }
            }
            let action_count = task.action_count();
            let arguments =
                (name, values.to_string(), task.seed(), form(task.space()), action_count);
            let object = job.call_even_if_stopped(|py| build.call1(py, arguments))?;
            Ok((PythonLearner, Instance { object, action_count, job: job.clone() }))
        };
        LearnerEntry::new(name, "a Python class", keys, build)
            .without(&["alpha", "gamma", "exploration"])
            .defaults(interned(&self.defaults))
    }
}

/// The lab's names last for ever, so each is allocated once.
fn interned(text: &str) -> &'static str {
    static TEXTS: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut texts = TEXTS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = texts.get(text) {
        return known;
    }
    let text = text.to_owned().leak();
    texts.insert(text);
    text
}

/// The object is the policy, since it holds all that is learned.
struct Instance {
    object: Py<PyAny>,
    action_count: usize,
    job: Job,
}

/// A state's features and its mask.
type Seen<'py> = (Bound<'py, PyArray1<f64>>, Bound<'py, PyArray1<i8>>);

impl Instance {
    fn see<'py>(&self, py: Python<'py>, state: State<'_>) -> Seen<'py> {
        (state.features().into_pyarray(py), mask(py, &state.legal_actions(), self.action_count))
    }

    /// The inner error is the lab's, and the outer one Python's.
    fn play(&self, py: Python<'_>, episode: &mut Episode<'_>) -> PyResult<Result<()>> {
        let object = self.object.bind(py);
        let seed: u128 = episode.rng().random();
        let first = (seed, self.see(py, episode.state()));
        let mut action: Option<Action> =
            object.call_method1(intern!(py, "begin"), first)?.extract()?;
        while let Some(chosen) = action {
            // An opponent may search for long, and Ctrl-C is seen only by a thread with the GIL.
            let step = match py.detach(|| episode.step(chosen)) {
                Ok(step) => step,
                Err(error) => return Ok(Err(error)),
            };
            let next =
                (step.reward, self.see(py, episode.state()), step.terminated, step.truncated);
            action = object.call_method1(intern!(py, "advance"), next)?.extract()?;
        }
        Ok(Ok(()))
    }
}

impl Policy for Instance {
    fn rate(&self, state: State<'_>, ratings: &mut [f64]) {
        let probabilities = self.job.call_even_if_stopped(|py| {
            let seen = (self.see(py, state),);
            self.object
                .call_method1(py, intern!(py, "probabilities"), seen)?
                .extract::<Vec<f64>>(py)
        });
        match probabilities {
            Ok(probabilities) => ratings.copy_from_slice(&probabilities),
            // The lab refuses these, and the job then raises the class's own exception.
            Err(_) => ratings.fill(f64::NAN),
        }
    }

    fn save(&self) -> Result<Tensors> {
        self.job.call_even_if_stopped(|py| {
            to_tensors(self.object.bind(py).call_method0("save")?.cast()?)
        })
    }

    fn load(&mut self, tensors: &Tensors) -> Result<()> {
        self.job.call_even_if_stopped(|py| {
            self.object.call_method1(py, "load", (from_tensors(py, tensors)?,)).map(drop)
        })
    }

    fn is_stochastic(&self) -> bool {
        true
    }

    fn sample(&self, state: State<'_>, rng: &mut Rng) -> Result<Action> {
        let seed: u128 = rng.random();
        self.job.call_even_if_stopped(|py| {
            let arguments = (seed, self.see(py, state));
            self.object.call_method1(py, intern!(py, "sample"), arguments)?.extract(py)
        })
    }
}

struct PythonLearner;

impl Learner for PythonLearner {
    type Policy = Instance;

    fn learn_episode(&mut self, instance: &mut Instance, episode: &mut Episode<'_>) -> Result<()> {
        instance.job.call_even_if_stopped(|py| instance.play(py, episode))?
    }
}
