//! Episodes that Python steps: one at a time, or many together.

use std::sync::{Arc, Mutex, PoisonError};

use icelab::ndarray::{Array, Array2, Array3, IxDyn};
use icelab::{Canvas, Env, Outputs, Status};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArray3, PyArrayDyn, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::extensions::Extensions;
use crate::worker::{self, Grace, Runner};

/// An array, or a plain number if it has no dimensions.
fn observation<'py>(
    py: Python<'py>,
    values: &[i32],
    shape: &[usize],
) -> PyResult<Bound<'py, PyAny>> {
    match (values, shape) {
        ([number], []) => number.into_bound_py_any(py),
        _ => Ok(shaped(py, values.to_vec(), shape).into_any()),
    }
}

fn shaped<'py>(py: Python<'py>, values: Vec<i32>, shape: &[usize]) -> Bound<'py, PyArrayDyn<i32>> {
    Array::from_shape_vec(IxDyn(shape), values)
        .expect("observations fit their space")
        .into_pyarray(py)
}

/// A picture as text and as pixels.
fn render<'py>(py: Python<'py>, canvas: &Canvas, as_pixels: bool) -> PyResult<Bound<'py, PyAny>> {
    if !as_pixels {
        return canvas.to_string().into_bound_py_any(py);
    }
    let pixels = canvas.pixels();
    let image: Bound<'_, PyArray3<u8>> =
        Array3::from_shape_fn((pixels.nrows(), pixels.ncols(), 3), |(y, x, part)| {
            pixels[(y, x)][part]
        })
        .into_pyarray(py);
    Ok(image.into_any())
}

/// All that makes a session again: the environment, the opponent, the seed and the actions since.
type Recipe = (String, Option<String>, u64, Vec<i64>);

#[pyclass(module = "icelab._native")]
#[derive(Clone)]
pub struct Session {
    session: icelab::Session,
    shape: Vec<usize>,
    recipe: Recipe,
    runner: Runner,
}

#[pymethods]
impl Session {
    #[new]
    #[pyo3(signature = (env, opponent = None, seed = 0, actions = Vec::new()))]
    fn new(
        py: Python<'_>,
        env: String,
        opponent: Option<String>,
        seed: u64,
        actions: Vec<i64>,
    ) -> PyResult<Self> {
        let recipe = (env.clone(), opponent.clone(), seed, Vec::new());
        let mut made = worker::run(py, Grace::BRIEF, move |job| {
            let session = job.lab().session(&env, opponent.as_deref())?;
            let runner = opponent.map_or(Runner::Attached, |agent| Runner::asking(&agent, job));
            Ok(Self { shape: session.space().shape, session, recipe, runner })
        })?;
        made.reset(py, seed)?;
        for action in actions {
            made.step(py, action)?;
        }
        Ok(made)
    }

    fn __getnewargs__(&self) -> Recipe {
        self.recipe.clone()
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.clone()
    }

    #[getter]
    fn name(&self) -> &str {
        self.session.name()
    }

    #[getter]
    fn notes(&self) -> Vec<String> {
        self.session.notes().to_vec()
    }

    #[getter]
    fn players(&self) -> usize {
        self.session.players()
    }

    #[getter]
    fn step_limit(&self) -> u64 {
        self.session.step_limit()
    }

    #[getter]
    fn action_names(&self) -> Vec<String> {
        self.session.action_names()
    }

    /// The largest observation.
    #[getter]
    fn highest<'py>(&self, py: Python<'py>) -> Bound<'py, PyArrayDyn<i32>> {
        shaped(py, self.session.space().highest, &self.shape)
    }

    #[getter]
    fn side(&self) -> usize {
        self.session.side() as usize
    }

    #[getter]
    fn total_reward(&self) -> f64 {
        self.session.total_reward()
    }

    fn reset(&mut self, py: Python<'_>, seed: u64) -> PyResult<()> {
        self.runner.run(py, &mut self.session, move |session| {
            session.reset(seed);
            Ok(())
        })?;
        self.recipe.2 = seed;
        self.recipe.3.clear();
        Ok(())
    }

    /// Gives the reward, and whether the episode is terminated and whether truncated.
    fn step(&mut self, py: Python<'_>, action: i64) -> PyResult<(f64, bool, bool)> {
        let number = usize::try_from(action).map_err(|_| {
            PyValueError::new_err(format!("there is no action {action}: they are numbered from 0"))
        })?;
        let step = self.runner.run(py, &mut self.session, move |session| session.step(number))?;
        self.recipe.3.push(action);
        Ok((step.reward, step.status == Status::Terminated, step.status == Status::Truncated))
    }

    #[pyo3(signature = (side = None))]
    fn observe<'py>(&self, py: Python<'py>, side: Option<usize>) -> PyResult<Bound<'py, PyAny>> {
        let side =
            side.map(|side| if side == 0 { icelab::Side::First } else { icelab::Side::Second });
        let own = side.map(|side| self.session.observation_of(side));
        observation(py, own.as_ref().unwrap_or(self.session.state()), &self.shape)
    }

    fn mask<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i8>> {
        self.session.action_mask().into_pyarray(py)
    }

    fn render<'py>(&self, py: Python<'py>, as_pixels: bool) -> PyResult<Bound<'py, PyAny>> {
        render(py, &self.session.render(), as_pixels)
    }
}

#[pyclass(module = "icelab._native")]
pub struct Adviser {
    /// Work that is left behind after Ctrl-C may still hold it.
    adviser: Arc<Mutex<icelab::Adviser>>,
    runner: Runner,
}

#[pymethods]
impl Adviser {
    #[new]
    fn new(py: Python<'_>, agent: String, env: String, extensions: Extensions) -> PyResult<Self> {
        worker::run(py, Grace::BRIEF, move |job| {
            let adviser = extensions.lab(job).adviser(&agent, &env)?;
            Ok(Self { adviser: Arc::new(Mutex::new(adviser)), runner: Runner::asking(&agent, job) })
        })
    }

    fn choose(&mut self, py: Python<'_>, session: &Session) -> PyResult<usize> {
        let session = session.session.clone();
        self.runner.run(py, &mut self.adviser, move |adviser| {
            adviser.lock().unwrap_or_else(PoisonError::into_inner).choose(&session)
        })
    }

    fn predict(
        &mut self,
        py: Python<'_>,
        features: Vec<f64>,
        mask: Option<Vec<bool>>,
    ) -> PyResult<usize> {
        self.runner.run(py, &mut self.adviser, move |adviser| {
            let mut adviser = adviser.lock().unwrap_or_else(PoisonError::into_inner);
            adviser.predict(&features, mask.as_deref())
        })
    }
}

/// Observations, masks, rewards, terminations and truncations.
type Stepped<'py> = (
    Bound<'py, PyArrayDyn<i32>>,
    Bound<'py, PyArray2<i8>>,
    Bound<'py, PyArray1<f64>>,
    Bound<'py, PyArray1<bool>>,
    Bound<'py, PyArray1<bool>>,
);

#[pyclass(module = "icelab._native")]
#[derive(Clone)]
pub struct Batch {
    batch: icelab::Batch,
    /// That of all observations together.
    shape: Vec<usize>,
    action_count: usize,
    runner: Runner,
}

#[pymethods]
impl Batch {
    /// `count` episodes of what `like` is one of.
    #[new]
    fn new(py: Python<'_>, like: &Session, count: usize) -> PyResult<Self> {
        let (env, opponent, ..) = like.recipe.clone();
        let shape = [&[count], &*like.shape].concat();
        let action_count = like.session.action_count();
        worker::run(py, Grace::BRIEF, move |job| {
            let batch = job.lab().batch(&env, opponent.as_deref(), count)?;
            let runner =
                opponent.map_or(Runner::Detached(job.clone()), |agent| Runner::asking(&agent, job));
            Ok(Self { batch, shape, action_count, runner })
        })
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.clone()
    }

    fn reset<'py>(&mut self, py: Python<'py>, seed: u64) -> PyResult<Stepped<'py>> {
        self.collect(py, move |batch, outputs| batch.reset(seed, outputs))
    }

    fn reset_some<'py>(
        &mut self,
        py: Python<'py>,
        seeds: Vec<Option<u64>>,
    ) -> PyResult<Stepped<'py>> {
        self.collect(py, move |batch, outputs| batch.reset_some(&seeds, outputs))
    }

    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<'py, i64>,
    ) -> PyResult<Stepped<'py>> {
        // A copy, since another thread may write to the array once the GIL is free.
        let actions = actions.as_array().to_vec();
        self.collect(py, move |batch, outputs| batch.step(&actions, outputs))
    }

    fn render<'py>(&self, py: Python<'py>, as_pixels: bool) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.batch.render().iter().map(|canvas| render(py, canvas, as_pixels)).collect()
    }
}

impl Batch {
    /// New arrays each time, so that a caller may keep them.
    fn collect<'py>(
        &mut self,
        py: Python<'py>,
        work: impl FnOnce(&mut icelab::Batch, Outputs<'_>) -> icelab::Result<()> + Send + 'static,
    ) -> PyResult<Stepped<'py>> {
        let count = self.shape[0];
        let mut observations = vec![0; self.shape.iter().product()];
        let mut masks = vec![0; count * self.action_count];
        let mut rewards = vec![0.0; count];
        let mut terminated = vec![false; count];
        let mut truncated = vec![false; count];
        let (observations, masks, rewards, terminated, truncated) =
            self.runner.run(py, &mut self.batch, move |batch| {
                let outputs = Outputs {
                    observations: &mut observations,
                    masks: &mut masks,
                    rewards: &mut rewards,
                    terminated: &mut terminated,
                    truncated: &mut truncated,
                };
                work(batch, outputs)?;
                Ok((observations, masks, rewards, terminated, truncated))
            })?;
        let masks =
            Array2::from_shape_vec((count, self.action_count), masks).expect("a row for each");
        Ok((
            shaped(py, observations, &self.shape),
            masks.into_pyarray(py),
            rewards.into_pyarray(py),
            terminated.into_pyarray(py),
            truncated.into_pyarray(py),
        ))
    }
}
