//! What a caller's Python code adds to the lab for one call.

use std::collections::HashMap;

use icelab::Lab;
use numpy::IntoPyArray;
use pyo3::prelude::*;

use crate::learner::LearnerClass;
use crate::stepped;
use crate::worker::Job;

/// The attributes of an `_extensions.Extensions`.
#[derive(FromPyObject)]
pub struct Extensions {
    learners: Vec<LearnerClass>,
    evaluation_functions: HashMap<String, Py<PyAny>>,
    open_stepped: Py<PyAny>,
    build_learner: Py<PyAny>,
}

impl Extensions {
    pub fn lab(self, job: &Job) -> Lab {
        let mut lab = job.lab().with(stepped::entry(self.open_stepped, job.clone()));
        let build = std::sync::Arc::new(self.build_learner);
        for class in self.learners {
            lab = lab.with_learner(class.entry(build.clone(), job.clone()));
        }
        for (name, function) in self.evaluation_functions {
            let job = job.clone();
            // NaN ends the search, and the job then raises the function's own exception.
            lab = lab.with_evaluation(&name, move |state| {
                job.call(|py| function.call1(py, (state.features().into_pyarray(py),))?.extract(py))
                    .unwrap_or(f64::NAN)
            });
        }
        lab
    }
}
