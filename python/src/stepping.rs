//! Episodes that Python steps: one at a time, or many together.

use std::sync::{Arc, Mutex, PoisonError};

use icelab::ndarray::{Array, Array2, Array3, IxDyn};
use icelab::{Canvas, Env, Outputs, Space, Status};
use numpy::{Element, IntoPyArray, PyArray1, PyArray2, PyArray3, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::{Form, form};
use crate::errors::raise;
use crate::extensions::Extensions;
use crate::worker::{self, Grace, Runner};

fn shaped<'py, N: Element>(py: Python<'py>, values: Vec<N>, shape: &[usize]) -> Bound<'py, PyAny> {
    let array = Array::from_shape_vec(IxDyn(shape), values).expect("observations fit their space");
    array.into_pyarray(py).into_any()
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

/// All that makes a session again: the environment, the opponent, the seed, the actions since, and any
/// position that those began in.
type Recipe = (String, Option<String>, u64, Vec<i64>, Option<String>);

#[pyclass(module = "icelab._native")]
#[derive(Clone)]
pub struct Session {
    session: icelab::Session<f64>,
    space: Arc<Space>,
    recipe: Recipe,
    runner: Runner,
}

#[pymethods]
impl Session {
    #[new]
    #[pyo3(signature = (env, opponent = None, seed = 0, actions = Vec::new(), position = None))]
    fn new(
        py: Python<'_>,
        env: String,
        opponent: Option<String>,
        seed: u64,
        actions: Vec<i64>,
        position: Option<String>,
    ) -> PyResult<Self> {
        let recipe = (env.clone(), opponent.clone(), seed, Vec::new(), None);
        let mut made = worker::run(py, Grace::BRIEF, move |job| {
            let session = job.lab().real_session(&env, opponent.as_deref())?;
            let runner = opponent.map_or(Runner::Attached, |agent| Runner::asking(&agent, job));
            Ok(Self { space: Arc::new(session.space()), session, recipe, runner })
        })?;
        made.reset(py, seed)?;
        if let Some(position) = position {
            made.set_position(position)?;
        }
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

    #[getter]
    fn form(&self) -> Form {
        form(&self.space)
    }

    /// In seconds, where steps are the instants of a motion.
    #[getter]
    fn step_time(&self) -> Option<f64> {
        self.session.render().step_time().map(|time| time.as_secs_f64())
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
        self.recipe.4 = None;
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

    /// Only straight after a reset, since a recipe keeps no steps from before it.
    fn set_position(&mut self, position: String) -> PyResult<()> {
        self.session.set_position(&position).map_err(raise)?;
        self.recipe.4 = Some(position);
        Ok(())
    }

    /// An array, or a plain number if it has no dimensions.
    #[pyo3(signature = (side = None))]
    fn observe<'py>(&self, py: Python<'py>, side: Option<usize>) -> PyResult<Bound<'py, PyAny>> {
        let side =
            side.map(|side| if side == 0 { icelab::Side::First } else { icelab::Side::Second });
        let own = side.map(|side| self.session.observation_of(side));
        let numbers = own.as_ref().unwrap_or(self.session.state());
        let shape = &self.space.shape;
        if self.space.is_real() {
            Ok(shaped(py, numbers.iter().map(|&number| number as f32).collect(), shape))
        } else if let ([number], []) = (&numbers[..], &shape[..]) {
            (*number as i32).into_bound_py_any(py)
        } else {
            Ok(shaped(py, numbers.iter().map(|&number| number as i32).collect(), shape))
        }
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
    Bound<'py, PyAny>,
    Bound<'py, PyArray2<i8>>,
    Bound<'py, PyArray1<f64>>,
    Bound<'py, PyArray1<bool>>,
    Bound<'py, PyArray1<bool>>,
);

#[derive(Clone)]
enum Episodes {
    Whole(icelab::Batch),
    Real(icelab::Batch<f64>),
}

enum Request {
    Reset(u64),
    ResetSome(Vec<Option<u64>>),
    Step(Vec<i64>),
}

#[pyclass(module = "icelab._native")]
#[derive(Clone)]
pub struct Batch {
    episodes: Episodes,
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
        let shape = [&[count], &*like.space.shape].concat();
        let is_real = like.space.is_real();
        let action_count = like.session.action_count();
        worker::run(py, Grace::BRIEF, move |job| {
            let episodes = if is_real {
                Episodes::Real(job.lab().real_batch(&env, opponent.as_deref(), count)?)
            } else {
                Episodes::Whole(job.lab().batch(&env, opponent.as_deref(), count)?)
            };
            let runner =
                opponent.map_or(Runner::Detached(job.clone()), |agent| Runner::asking(&agent, job));
            Ok(Self { episodes, shape, action_count, runner })
        })
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.clone()
    }

    fn reset<'py>(&mut self, py: Python<'py>, seed: u64) -> PyResult<Stepped<'py>> {
        self.answer(py, Request::Reset(seed))
    }

    fn reset_some<'py>(
        &mut self,
        py: Python<'py>,
        seeds: Vec<Option<u64>>,
    ) -> PyResult<Stepped<'py>> {
        self.answer(py, Request::ResetSome(seeds))
    }

    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<'py, i64>,
    ) -> PyResult<Stepped<'py>> {
        // A copy, since another thread may write to the array once the GIL is free.
        let actions = actions.as_array().to_vec();
        self.answer(py, Request::Step(actions))
    }

    fn render<'py>(&self, py: Python<'py>, as_pixels: bool) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let pictures = match &self.episodes {
            Episodes::Whole(batch) => batch.render(),
            Episodes::Real(batch) => batch.render(),
        };
        pictures.iter().map(|canvas| render(py, canvas, as_pixels)).collect()
    }
}

impl Batch {
    fn answer<'py>(&mut self, py: Python<'py>, request: Request) -> PyResult<Stepped<'py>> {
        let Self { episodes, shape, action_count, runner } = self;
        match episodes {
            Episodes::Whole(batch) => collect(py, runner, batch, request, shape, *action_count),
            Episodes::Real(batch) => collect(py, runner, batch, request, shape, *action_count),
        }
    }
}

/// New arrays each time, so that a caller may keep them.
fn collect<'py, N: Element + Copy + Default + 'static>(
    py: Python<'py>,
    runner: &Runner,
    batch: &mut icelab::Batch<N>,
    request: Request,
    shape: &[usize],
    action_count: usize,
) -> PyResult<Stepped<'py>> {
    let count = shape[0];
    let mut observations = vec![N::default(); shape.iter().product()];
    let mut masks = vec![0; count * action_count];
    let mut rewards = vec![0.0; count];
    let mut terminated = vec![false; count];
    let mut truncated = vec![false; count];
    let (observations, masks, rewards, terminated, truncated) =
        runner.run(py, batch, move |batch| {
            let outputs = Outputs {
                observations: &mut observations,
                masks: &mut masks,
                rewards: &mut rewards,
                terminated: &mut terminated,
                truncated: &mut truncated,
            };
            match request {
                Request::Reset(seed) => batch.reset(seed, outputs),
                Request::ResetSome(seeds) => batch.reset_some(&seeds, outputs),
                Request::Step(actions) => batch.step(&actions, outputs),
            }?;
            Ok((observations, masks, rewards, terminated, truncated))
        })?;
    let masks = Array2::from_shape_vec((count, action_count), masks).expect("a row for each");
    Ok((
        shaped(py, observations, shape),
        masks.into_pyarray(py),
        rewards.into_pyarray(py),
        terminated.into_pyarray(py),
        truncated.into_pyarray(py),
    ))
}
