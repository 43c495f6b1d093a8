//! Matrices in the form that the kernels need: row by row, in whole vectors.

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, s};

/// The floats in the widest vector. The rows that a product writes are a multiple of it long.
pub(super) const LANES: usize = 16;

const ROW_BY_ROW: &str = "a network's arrays are stored row by row";

pub(super) fn padded(units: usize) -> usize {
    units.next_multiple_of(LANES)
}

/// It begins at a cache line, so that no vector lies across two. A clone would not.
pub(super) fn zeros(rows: usize, columns: usize) -> Array2<f32> {
    let room = Array1::<f32>::zeros(rows * columns + LANES);
    let start = room.as_ptr().align_offset(LANES * size_of::<f32>()).min(LANES);
    let aligned = room.slice_move(s![start..start + rows * columns]);
    aligned.into_shape_with_order((rows, columns)).expect(ROW_BY_ROW)
}

#[inline]
pub(super) fn top(array: &Array2<f32>, rows: usize) -> ArrayView2<'_, f32> {
    array.view().split_at(Axis(0), rows).0
}

#[inline]
pub(super) fn top_mut(array: &mut Array2<f32>, rows: usize) -> ArrayViewMut2<'_, f32> {
    array.view_mut().split_at(Axis(0), rows).0
}

#[inline]
pub(super) fn flat(array: &Array2<f32>) -> &[f32] {
    array.as_slice().expect(ROW_BY_ROW)
}

#[inline]
pub(super) fn flat_mut(array: &mut Array2<f32>) -> &mut [f32] {
    array.as_slice_mut().expect(ROW_BY_ROW)
}
