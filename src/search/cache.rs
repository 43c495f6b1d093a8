//! Solutions that took long to find, kept on disk. A file that is missing or damaged is only a
//! reason to solve again, and one that cannot be written only means that there is no cache.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use serde::{Deserialize, Serialize};

use super::exact::Optimum;
use crate::base::files;

/// The exact values of afterstates, grade by grade.
#[derive(Default)]
pub(super) struct Values {
    /// Where each grade begins, and the last ends.
    pub bounds: Vec<u64>,
    /// Rising within each grade.
    pub codes: Vec<u64>,
    pub values: Vec<f32>,
}

/// STEM.json, so that the optimum can be had without the values in STEM.bin.
#[derive(Serialize, Deserialize)]
struct Summary {
    expected_return: f64,
    states: usize,
    grades: usize,
    afterstates: usize,
    values_checksum: u32,
}

fn parts(values: &Values) -> [&[u8]; 3] {
    [cast_slice(&values.bounds), cast_slice(&values.codes), cast_slice(&values.values)]
}

fn checksum(values: &Values) -> u32 {
    parts(values).into_iter().fold(0, crc32c::crc32c_append)
}

pub(super) fn store(stem: &Path, optimum: &Optimum, values: &Values) {
    let summary = Summary {
        expected_return: optimum.expected_return,
        states: optimum.states,
        grades: values.bounds.len() - 1,
        afterstates: values.codes.len(),
        values_checksum: checksum(values),
    };
    let summary = serde_json::to_string(&summary).expect("a summary is plain data");
    let signed = format!("[{summary},{}]", crc32c::crc32c(summary.as_bytes()));
    let _ = files::write_whole(&stem.with_extension("bin"), &parts(values));
    let _ = files::write_whole(&stem.with_extension("json"), &[signed.as_bytes()]);
}

/// The values are left empty unless they are `wanted`.
pub(super) fn load(stem: &Path, wanted: bool) -> Option<(Optimum, Values)> {
    fn array<T: Pod>(file: &mut File, length: usize) -> Option<Vec<T>> {
        let mut items = bytemuck::zeroed_vec(length);
        file.read_exact(cast_slice_mut(&mut items)).ok().map(|()| items)
    }
    let signed = fs::read(stem.with_extension("json")).ok()?;
    let (summary, signature): (Summary, u32) = serde_json::from_slice(&signed).ok()?;
    if crc32c::crc32c(&serde_json::to_vec(&summary).ok()?) != signature {
        return None;
    }
    let Summary { expected_return, states, grades, afterstates, values_checksum } = summary;
    let optimum = Optimum { expected_return, states, route: None, is_truncated: false };
    if !wanted {
        return Some((optimum, Values::default()));
    }
    let mut file = File::open(stem.with_extension("bin")).ok()?;
    let values = Values {
        bounds: array(&mut file, grades + 1)?,
        codes: array(&mut file, afterstates)?,
        values: array(&mut file, afterstates)?,
    };
    (checksum(&values) == values_checksum).then_some((optimum, values))
}
