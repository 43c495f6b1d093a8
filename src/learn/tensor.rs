//! Named arrays: the form in which learners hand over what they learned.

use std::collections::BTreeMap;

use bytemuck::Pod;
use safetensors::Dtype;

use crate::base::error::{Error, Result};

const _: () = assert!(cfg!(target_endian = "little"), "policy files are little-endian");

pub(crate) trait Element: Pod {
    const DTYPE: Dtype;
}

impl Element for u8 {
    const DTYPE: Dtype = Dtype::U8;
}
impl Element for u32 {
    const DTYPE: Dtype = Dtype::U32;
}
impl Element for u64 {
    const DTYPE: Dtype = Dtype::U64;
}
impl Element for f32 {
    const DTYPE: Dtype = Dtype::F32;
}
impl Element for f64 {
    const DTYPE: Dtype = Dtype::F64;
}

pub(crate) struct Tensor {
    pub dtype: Dtype,
    pub shape: Vec<usize>,
    data: Box<dyn AsRef<[u8]>>,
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

#[derive(Default, PartialEq)]
pub(crate) struct Tensors(pub BTreeMap<String, Tensor>);

impl Tensors {
    pub fn with(mut self, name: &str, tensor: Tensor) -> Self {
        self.0.insert(name.to_owned(), tensor);
        self
    }

    /// The elements of the array called `name`, row by row.
    pub fn get<T: Element>(&self, name: &str) -> Result<Vec<T>> {
        let tensor = self
            .0
            .get(name)
            .filter(|tensor| tensor.dtype == T::DTYPE)
            .ok_or_else(|| misfit(name))?;
        Ok(bytemuck::pod_collect_to_vec(tensor.bytes()))
    }
}

pub(crate) fn misfit(name: &str) -> Error {
    Error::input(format!("the array `{name}` does not fit the learner that the file names"))
        .fix("train the run again")
}
