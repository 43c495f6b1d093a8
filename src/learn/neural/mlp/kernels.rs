//! The loops in which a network spends its time, compiled for each width of vector.
//!
//! Each sum adds its terms in one order, whatever that width, and no multiply-add is fused,
//! since WebAssembly has none. So every processor gives the same bytes.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use ndarray::{ArrayView2, ArrayViewMut2};

use super::matrix::LANES;

const CONTIGUOUS: &str = "a matrix is whole rows of an array";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::learn::neural) enum Activation {
    Tanh,
    Relu,
}

/// Runs an elementwise loop, which the compiler turns into this level's vectors.
macro_rules! vectorized {
    ($level:expr, $body:expr) => {
        fearless_simd::dispatch!($level, _simd => $body)
    };
}
pub(super) use vectorized;

/// c ← a b, plus `biases` in each row. Columns of `a` beyond the rows of `b` are padding.
pub(super) fn multiply(
    level: Level,
    mut c: ArrayViewMut2<'_, f32>,
    a: ArrayView2<'_, f32>,
    b: ArrayView2<'_, f32>,
    biases: Option<&[f32]>,
) {
    let product = Product::<false>::new(a, b, biases);
    let c = c.as_slice_mut().expect(CONTIGUOUS);
    dispatch!(level, simd => product.write(simd, c));
}

/// c ← aᵀ b. Columns of `a` beyond the rows of `c` are padding.
pub(super) fn multiply_transposed(
    level: Level,
    mut c: ArrayViewMut2<'_, f32>,
    a: ArrayView2<'_, f32>,
    b: ArrayView2<'_, f32>,
) {
    let product = Product::<true>::new(a, b, None);
    let c = c.as_slice_mut().expect(CONTIGUOUS);
    dispatch!(level, simd => product.write(simd, c));
}

/// c ← a bᵀ, plus `biases` in each row, for a `b` of too few rows to fill a vector.
pub(super) fn multiply_narrow(
    level: Level,
    mut c: ArrayViewMut2<'_, f32>,
    a: ArrayView2<'_, f32>,
    b: ArrayView2<'_, f32>,
    biases: &[f32],
) {
    let (width, vectors) = (c.ncols(), a.ncols() / LANES);
    let c = c.as_slice_mut().expect(CONTIGUOUS);
    let a = a.to_slice().expect(CONTIGUOUS).as_chunks().0;
    let b = b.to_slice().expect(CONTIGUOUS).as_chunks().0;
    dispatch!(level, simd => {
        for (output, b) in b.chunks_exact(vectors).enumerate() {
            for (row, a) in (0..c.len() / width).map(|row| (row, &a[row * vectors..][..vectors])) {
                c[row * width + output] = biases[output] + dot(simd, a, b);
            }
        }
    });
}

/// It keeps 16 sums whatever the processor's width, and adds those up by halves.
#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[[f32; LANES]], b: &[[f32; LANES]]) -> f32 {
    let mut sums = f32x16::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        sums += f32x16::load_array_ref(simd, a) * f32x16::load_array_ref(simd, b);
    }
    let (low, high) = sums.split();
    let (low, high) = (low + high).split();
    let [w, x, y, z] = (low + high).to_array();
    (w + y) + (x + z)
}

/// `values` are whole rows.
pub(super) fn sum_of_squares(level: Level, values: &[f32]) -> f32 {
    let values = values.as_chunks().0;
    dispatch!(level, simd => dot(simd, values, values))
}

#[derive(Clone, Copy)]
struct Product<'a, const IS_TRANSPOSED: bool> {
    a: &'a [f32],
    a_width: usize,
    b: &'a [f32],
    biases: Option<&'a [f32]>,
    /// That of `b` and of the product.
    width: usize,
    /// The terms of each sum.
    terms: usize,
}

impl<'a, const IS_TRANSPOSED: bool> Product<'a, IS_TRANSPOSED> {
    fn new<'b: 'a, 'c: 'a>(
        a: ArrayView2<'b, f32>,
        b: ArrayView2<'c, f32>,
        biases: Option<&'a [f32]>,
    ) -> Self {
        Self {
            biases,
            a_width: a.ncols(),
            width: b.ncols(),
            terms: b.nrows(),
            a: a.to_slice().expect(CONTIGUOUS),
            b: b.to_slice().expect(CONTIGUOUS),
        }
    }

    /// An addition takes about four cycles, so each tile has at least four sums under way.
    #[inline(always)]
    fn write<S: Simd>(self, simd: S, c: &mut [f32]) {
        let mut row = 0;
        let mut blocks = c.chunks_exact_mut(4 * self.width);
        for block in &mut blocks {
            self.write_rows::<S, 4, 2>(simd, row, block);
            row += 4;
        }
        for block in blocks.into_remainder().chunks_exact_mut(self.width) {
            self.write_rows::<S, 1, 4>(simd, row, block);
            row += 1;
        }
    }

    #[inline(always)]
    fn write_rows<S: Simd, const ROWS: usize, const VECTORS: usize>(
        self,
        simd: S,
        row: usize,
        block: &mut [f32],
    ) {
        let mut column = 0;
        while column + VECTORS * S::f32s::LEN <= self.width {
            self.write_tile::<S, ROWS, VECTORS>(simd, row, column, block);
            column += VECTORS * S::f32s::LEN;
        }
        while column < self.width {
            self.write_tile::<S, ROWS, 1>(simd, row, column, block);
            column += S::f32s::LEN;
        }
    }

    /// Keeps `ROWS` by `VECTORS` vectors of sums in registers.
    #[inline(always)]
    fn write_tile<S: Simd, const ROWS: usize, const VECTORS: usize>(
        self,
        simd: S,
        row: usize,
        column: usize,
        block: &mut [f32],
    ) {
        let lanes = S::f32s::LEN;
        let mut sums = [[S::f32s::splat(simd, 0.0); VECTORS]; ROWS];
        if let Some(biases) = self.biases {
            let biases = &biases[column..][..VECTORS * lanes];
            sums = [from_fn(|v| S::f32s::from_slice(simd, &biases[v * lanes..][..lanes])); ROWS];
        }
        let b_rows = self.b.chunks_exact(self.width);
        if IS_TRANSPOSED {
            for (b, a) in b_rows.zip(self.a.chunks_exact(self.a_width)) {
                let a = &a[row..][..ROWS];
                add_term(simd, &mut sums, from_fn(|r| a[r]), &b[column..]);
            }
        } else {
            let a: [&[f32]; ROWS] = from_fn(|r| &self.a[(row + r) * self.a_width..][..self.terms]);
            for (term, b) in (0..self.terms).zip(b_rows) {
                add_term(simd, &mut sums, from_fn(|r| a[r][term]), &b[column..]);
            }
        }
        for (r, sums) in sums.into_iter().enumerate() {
            let c = &mut block[r * self.width + column..][..VECTORS * lanes];
            for (c, sum) in c.chunks_exact_mut(lanes).zip(sums) {
                sum.store_slice(c);
            }
        }
    }
}

#[inline(always)]
fn add_term<S: Simd, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    sums: &mut [[S::f32s; VECTORS]; ROWS],
    a: [f32; ROWS],
    b: &[f32],
) {
    let lanes = S::f32s::LEN;
    let b = &b[..VECTORS * lanes];
    for v in 0..VECTORS {
        let b = S::f32s::from_slice(simd, &b[v * lanes..][..lanes]);
        for r in 0..ROWS {
            sums[r][v] += b * a[r];
        }
    }
}

/// Adds rows of `from` to rows of `to`. Each pair is the numbers of such a row of `to` and of `from`.
pub(super) fn add_rows(
    level: Level,
    mut to: ArrayViewMut2<'_, f32>,
    from: ArrayView2<'_, f32>,
    pairs: impl Iterator<Item = (usize, usize)>,
) {
    let width = to.ncols();
    let to = to.as_slice_mut().expect(CONTIGUOUS);
    let from = from.to_slice().expect(CONTIGUOUS);
    dispatch!(level, simd => add_each_row(simd, to, from, width, pairs));
}

#[inline(always)]
fn add_each_row<S: Simd>(
    simd: S,
    to: &mut [f32],
    from: &[f32],
    width: usize,
    pairs: impl Iterator<Item = (usize, usize)>,
) {
    for (to_row, from_row) in pairs {
        let to = to[to_row * width..][..width].chunks_exact_mut(S::f32s::LEN);
        for (to, from) in to.zip(from[from_row * width..][..width].chunks_exact(S::f32s::LEN)) {
            (S::f32s::from_slice(simd, to) + S::f32s::from_slice(simd, from)).store_slice(to);
        }
    }
}

impl Activation {
    pub(super) fn apply(self, level: Level, values: &mut [f32]) {
        vectorized!(level, {
            for value in values {
                *value = match self {
                    Self::Tanh => tanh(*value),
                    Self::Relu if *value < 0.0 => 0.0,
                    Self::Relu => *value,
                };
            }
        });
    }

    /// Multiplies each gradient by the derivative at the unit that gave that output.
    pub(super) fn chain(self, level: Level, outputs: &[f32], gradients: &mut [f32]) {
        vectorized!(level, {
            for (gradient, &output) in gradients.iter_mut().zip(outputs) {
                *gradient = match self {
                    Self::Tanh => *gradient * (1.0 - output * output),
                    Self::Relu if output > 0.0 => *gradient,
                    Self::Relu => 0.0,
                };
            }
        });
    }
}

/// A minimax rational fit on [0, 8], beyond which tanh is within 3e-7 of 1.
#[inline(always)]
pub(super) fn tanh(x: f32) -> f32 {
    let x = x.clamp(-8.0, 8.0);
    let u = x * x;
    let p = (((1.529_244_8e-8 * u + 2.193_911_5e-5) * u + 3.574_312_7e-3) * u + 0.134_467_94) * u;
    let q = (((8.547_689e-7 * u + 3.415_717_8e-4) * u + 2.617_480_2e-2) * u + 0.467_801_24) * u;
    x * (p + 1.0) / (q + 1.0)
}
