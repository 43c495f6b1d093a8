//! The weight files of TDL2048+, a 2048 learner by Hung Guei.
//!
//! A file is a 0, a 32-bit count, and that many tables, all little-endian. A table is a 4, a name
//! of 8 bytes, and blocks, each with its element size (16 bits) and length (64 bits), ended by a
//! size of 0. The first block holds the weights, numbered with the tuple's first cell lowest.

use super::network::sparse;
use crate::base::error::{Error, Result};
use crate::env::capability::Tuples;
use crate::learn::tensor::Tensors;

const SYMMETRIES: f64 = 8.0;
/// Those of eight cells have more weights than can be numbered.
const MAX_TUPLE: usize = 7;

pub(crate) struct Imported {
    pub tuples: Tuples,
    pub stage_count: usize,
    /// The value of a board that was never seen.
    pub init: f64,
    pub tensors: Tensors,
}

struct Table<'a> {
    tuple: Vec<usize>,
    stage: usize,
    weights: &'a [[u8; 4]],
}

struct Reader<'a>(&'a [u8]);

fn foreign() -> Error {
    Error::input("this is not a whole TDL2048+ weight file")
        .fix("give the .w file that it wrote; unpack a .w.xz first")
}

impl<'a> Reader<'a> {
    fn bytes(&mut self, count: u64) -> Result<&'a [u8]> {
        self.0.split_off(..usize::try_from(count).map_err(|_| foreign())?).ok_or_else(foreign)
    }

    fn number(&mut self, bytes: u64) -> Result<u64> {
        Ok(self.bytes(bytes)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// A block's element size and bytes, or `None` after a table's last.
    fn block(&mut self) -> Result<Option<(u64, &'a [u8])>> {
        let size = self.number(2)?;
        if size == 0 {
            return Ok(None);
        }
        let length = self.number(8)?;
        Ok(Some((size, self.bytes(length.saturating_mul(size))?)))
    }

    fn table(&mut self) -> Result<Table<'a>> {
        if self.number(1)? != 4 {
            return Err(foreign());
        }
        let name = self.bytes(8)?;
        let (size, weights) = self.block()?.ok_or_else(foreign)?;
        // Further blocks hold coherence sums, which playing does not need.
        while self.block()?.is_some() {}
        if size != 4 {
            return Err(Error::input(format!("its weights have {size} bytes each, not 4"))
                .fix("load and save the file with a standard build of TDL2048+"));
        }
        // A tuple's name is a number: its stage as the eighth hexadecimal digit, its cells as the last.
        let (weights, number) = (weights.as_chunks().0, Reader(name).number(4)? as usize);
        let length = (1..=MAX_TUPLE).find(|length| weights.len() == 1 << (4 * length));
        let tuple: Vec<usize> =
            (0..length.unwrap_or(0)).rev().map(|place| number >> (4 * place) & 15).collect();
        let is_tuple = name[6..] == [0, 0]
            && length.is_some_and(|length| (number & 0x0fff_ffff) >> (4 * length) == 0)
            && (0..tuple.len()).all(|place| !tuple[..place].contains(&tuple[place]));
        if !is_tuple {
            return Err(Error::input(format!(
                "it has a table that is not a tuple of up to {MAX_TUPLE} cells"
            ))
            .fix("only networks of plain patterns, such as 4x6patt, can be imported"));
        }
        Ok(Table { tuple, stage: number >> 28, weights })
    }
}

pub(crate) fn read(bytes: &[u8]) -> Result<Imported> {
    let mut reader = Reader(bytes.strip_prefix(b"w").unwrap_or(bytes));
    if reader.number(1)? != 0 {
        return Err(foreign());
    }
    let mut tables = (0..reader.number(4)?).map(|_| reader.table()).collect::<Result<Vec<_>>>()?;
    tables.sort_by_key(|table| table.stage);
    let stages: Vec<&[Table<'_>]> = tables.chunk_by(|a, b| a.stage == b.stage).collect();
    let tuples_of =
        |stage: &[Table<'_>]| -> Tuples { stage.iter().map(|t| t.tuple.clone()).collect() };
    let tuples = tuples_of(stages.first().ok_or_else(foreign)?);
    let weight_count: usize = tables.iter().map(|table| table.weights.len()).sum();
    if stages.iter().any(|stage| tuples_of(stage) != tuples) || weight_count >= 1 << 31 {
        return Err(Error::input(
            "its stages differ in their tuples, or it has over 8 GB of weights",
        )
        .fix("import a smaller network whose stages are alike"));
    }

    // No board fills a tuple with 32768s, so a table's last weight still has its first value.
    let untouched = |table: &Table<'_>| f32::from_le_bytes(table.weights[table.weights.len() - 1]);
    let first = untouched(&tables[0]);
    let base = if tables.iter().all(|table| untouched(table) == first) { first } else { 0.0 };
    let (mut indices, mut weights) = (Vec::new(), Vec::new());
    for (number, &weight) in (0..).zip(tables.iter().flat_map(|table| table.weights)) {
        let weight = f32::from_le_bytes(weight) - base;
        if !weight.is_finite() {
            return Err(Error::input("it has a weight that is infinite or NaN")
                .fix("train that network again with a lower learning rate"));
        }
        if weight != 0.0 {
            indices.push(number);
            weights.push(weight);
        }
    }
    let init = f64::from(base) * SYMMETRIES * tuples.len() as f64;
    Ok(Imported { tuples, stage_count: stages.len(), init, tensors: sparse(indices, weights) })
}
