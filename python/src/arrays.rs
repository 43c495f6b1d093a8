//! The lab's spaces, masks and named arrays as NumPy's, and back.

use icelab::{Action, Space, Tensors};
use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// A `_spaces.Form`: the shape, each number's bounds, and whether the numbers are real.
pub type Form = (Vec<usize>, Vec<[f64; 2]>, bool);

pub fn form(space: &Space) -> Form {
    (space.shape.clone(), space.bounds(), space.is_real())
}

/// 1 for each legal action.
pub fn mask<'py>(py: Python<'py>, legal: &[Action], count: usize) -> Bound<'py, PyArray1<i8>> {
    let mut mask = vec![0; count];
    for &action in legal {
        mask[action] = 1;
    }
    mask.into_pyarray(py)
}

pub fn to_tensors(arrays: &Bound<'_, PyDict>) -> PyResult<Tensors> {
    let mut tensors = Tensors::default();
    for (name, array) in arrays {
        tensors = with_array(tensors, &name.extract::<String>()?, &array)?;
    }
    Ok(tensors)
}

pub fn from_tensors<'py>(py: Python<'py>, tensors: &Tensors) -> PyResult<Bound<'py, PyDict>> {
    let arrays = PyDict::new(py);
    for (name, shape) in tensors.shapes() {
        arrays.set_item(name, array_of(py, tensors, name, shape)?)?;
    }
    Ok(arrays)
}

macro_rules! conversions {
    ($($element:ty),*) => {
        fn with_array(tensors: Tensors, name: &str, array: &Bound<'_, PyAny>) -> PyResult<Tensors> {
            $(if let Ok(array) = array.extract::<PyReadonlyArrayDyn<'_, $element>>() {
                let elements = array.as_array().iter().copied().collect();
                return Ok(tensors.with_array(name, array.shape(), elements));
            })*
            Err(PyTypeError::new_err(format!("a run cannot hold the type of the array `{name}`")))
        }

        fn array_of<'py>(
            py: Python<'py>,
            tensors: &Tensors,
            name: &str,
            shape: &[usize],
        ) -> PyResult<Bound<'py, PyAny>> {
            $(if let Ok(elements) = tensors.get::<$element>(name) {
                return Ok(elements.into_pyarray(py).reshape(shape)?.into_any());
            })*
            Err(PyValueError::new_err(format!("the array `{name}` is of a type that no run holds")))
        }
    };
}
conversions!(f64, f32, i64, u64, i32, u32, u8);
