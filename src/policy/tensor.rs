//! Named arrays: the form in which learners hand over what they learned.

use std::collections::BTreeMap;

use bytemuck::Pod;
use safetensors::Dtype;

use crate::base::error::{Error, Result};

const _: () = assert!(cfg!(target_endian = "little"), "policy files are little-endian");

/// What an array can hold: `f64`, `f32`, `i64`, `u64`, `i32`, `u32` or `u8`.
pub trait Element: sealed::Stored {}

mod sealed {
    pub trait Stored: bytemuck::Pod + Send + Sync {
        const DTYPE: safetensors::Dtype;
    }
}

macro_rules! elements {
    ($($element:ty: $dtype:ident),*) => {$(
        impl Element for $element {}
        impl sealed::Stored for $element {
            const DTYPE: Dtype = Dtype::$dtype;
        }
    )*};
}
elements!(f64: F64, f32: F32, i64: I64, u64: U64, i32: I32, u32: U32, u8: U8);

pub(crate) struct Tensor {
    pub dtype: Dtype,
    pub shape: Vec<usize>,
    data: Box<dyn AsRef<[u8]> + Send + Sync>,
}

/// Lends a vector as bytes, to spare a copy of what may be hundreds of megabytes.
struct Bytes<T>(Vec<T>);

impl<T: Pod> AsRef<[u8]> for Bytes<T> {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

impl Tensor {
    pub fn new<T: Element>(shape: &[usize], elements: Vec<T>) -> Self {
        Self { dtype: T::DTYPE, shape: shape.to_vec(), data: Box::new(Bytes(elements)) }
    }

    pub fn of_rows<T: Element, const N: usize>(rows: Vec<[T; N]>) -> Self {
        Self::new(&[rows.len(), N], rows.into_flattened())
    }

    pub fn from_bytes(dtype: Dtype, shape: &[usize], bytes: Vec<u8>) -> Self {
        Self { dtype, shape: shape.to_vec(), data: Box::new(bytes) }
    }

    pub fn bytes(&self) -> &[u8] {
        (*self.data).as_ref()
    }
}

impl PartialEq for Tensor {
    fn eq(&self, other: &Self) -> bool {
        (self.dtype, &self.shape, self.bytes()) == (other.dtype, &other.shape, other.bytes())
    }
}

/// Named arrays. A run keeps them as safetensors, which NumPy and PyTorch read.
#[derive(Default, PartialEq)]
pub struct Tensors(pub(crate) BTreeMap<String, Tensor>);

impl Tensors {
    /// Adds an array of this shape, from its elements row by row.
    #[must_use]
    pub fn with_array<T: Element>(self, name: &str, shape: &[usize], elements: Vec<T>) -> Self {
        self.with(name, Tensor::new(shape, elements))
    }

    pub(crate) fn with(mut self, name: &str, tensor: Tensor) -> Self {
        self.0.insert(name.to_owned(), tensor);
        self
    }

    /// A copy of the arrays to which `rename` gives a name.
    pub(crate) fn renamed(&self, rename: &dyn Fn(&str) -> Option<String>) -> Self {
        let mut copy = Self::default();
        for (name, tensor) in &self.0 {
            if let Some(name) = rename(name) {
                let bytes = tensor.bytes().to_vec();
                copy.0.insert(name, Tensor::from_bytes(tensor.dtype, &tensor.shape, bytes));
            }
        }
        copy
    }

    /// Each array's name and shape, in the order of the names.
    pub fn shapes(&self) -> impl Iterator<Item = (&str, &[usize])> {
        self.0.iter().map(|(name, tensor)| (name.as_str(), &tensor.shape[..]))
    }

    /// The elements of the array called `name`, row by row. It fails if there is none of that type.
    pub fn get<T: Element>(&self, name: &str) -> Result<Vec<T>> {
        Ok(bytemuck::pod_collect_to_vec(self.of_type(name, T::DTYPE)?.bytes()))
    }

    /// The one element of an array.
    pub(crate) fn scalar<T: Element>(&self, name: &str) -> Result<T> {
        let [element] = self.get(name)?.try_into().map_err(|_| misfit(name))?;
        Ok(element)
    }

    /// As [`get`](Self::get), with no copy of what may be gigabytes.
    pub(crate) fn elements<T: Element>(
        &self,
        name: &str,
    ) -> Result<impl ExactSizeIterator<Item = T> + Clone + use<'_, T>> {
        let bytes = self.of_type(name, T::DTYPE)?.bytes();
        Ok(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned))
    }

    fn of_type(&self, name: &str, dtype: Dtype) -> Result<&Tensor> {
        let fault = match self.0.get(name) {
            Some(tensor) if tensor.dtype == dtype => return Ok(tensor),
            Some(tensor) => format!("it was saved as {}, and is read as {dtype}", tensor.dtype),
            None if self.0.is_empty() => "no array was saved".to_owned(),
            None => {
                let saved: Vec<&str> = self.0.keys().map(String::as_str).collect();
                format!("the saved arrays are {}", saved.join(", "))
            }
        };
        Err(Error::input(format!("the array `{name}` does not fit the learner: {fault}")).fix(
            "train the run again, or in a learner of your own make `load` read what `save` writes",
        ))
    }
}

pub(crate) fn misfit(name: &str) -> Error {
    Error::input(format!("the array `{name}` does not fit the learner that the file names"))
        .fix("train the run again")
}
