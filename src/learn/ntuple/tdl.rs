//! The weight files of TDL2048+, a 2048 learner by Hung Guei.
//!
//! A file is a 0, a 32-bit count, and that many tables, all little-endian. A table is a 4, a name
//! of 8 bytes, and blocks, each with its element size (16 bits) and length (64 bits), ended by a
//! size of 0. The first block holds the weights, numbered with the tuple's first cell lowest.
//!
//! It does not say whether a tuple was trained under the board's symmetries, as ours always are. But
//! training leaves the traces of that in the weights.

use rustc_hash::FxHashSet;

use super::network::sparse;
use crate::base::error::{Error, Result};
use crate::base::sort::Order;
use crate::env::capability::Tuples;
use crate::policy::tensor::Tensors;

const SYMMETRIES: usize = 8;
/// Those of eight cells have more weights than can be numbered.
const MAX_TUPLE: usize = 7;

pub(crate) struct Imported {
    pub tuples: Tuples,
    pub stage_count: usize,
    /// The value of a board that was never seen.
    pub init: f64,
    pub tensors: Tensors,
}

struct TupleWeights<'a> {
    tuple: Vec<usize>,
    stage: usize,
    weights: &'a [[u8; 4]],
}

/// Where one of the board's symmetries takes a cell. The first is the identity.
fn image(symmetry: usize, cell: usize) -> usize {
    let flipped = cell ^ [0, 3, 12, 15][symmetry % 4];
    if symmetry < 4 { flipped } else { flipped % 4 * 4 + flipped / 4 }
}

/// The number that the digits of `number` at these places make.
fn digits_at(number: usize, places: &[usize]) -> usize {
    places.iter().rev().fold(0, |digits, place| digits << 4 | number >> (4 * place) & 15)
}

impl TupleWeights<'_> {
    fn stored(&self, number: usize) -> f32 {
        f32::from_le_bytes(self.weights[number])
    }

    /// No board fills a tuple with 32768s, so its last weights still have their first value. But
    /// block training uses the very last for the board before a game's first.
    fn initial(&self) -> f32 {
        let [last, second, third] = [1, 2, 3].map(|back| self.stored(self.weights.len() - back));
        if second == third { second } else { last }
    }

    fn weights(&self) -> impl Iterator<Item = f32> {
        let played = &self.weights[..self.weights.len() - 1];
        played.iter().map(|&weight| f32::from_le_bytes(weight)).chain([self.initial()])
    }

    /// How many symmetries leave all its cells in place: two on a diagonal. TDL2048+ counts equal
    /// images once, and we count each.
    fn repeats(&self) -> usize {
        let keeps =
            |&symmetry: &usize| self.tuple.iter().all(|&cell| image(symmetry, cell) == cell);
        (0..SYMMETRIES).filter(keeps).count()
    }

    /// The places in this tuple whose cells a symmetry takes into `other`, and their places there.
    fn overlap(&self, other: &Self, symmetry: usize) -> (Vec<usize>, Vec<usize>) {
        let place_of = |cell| other.tuple.iter().position(|&other| other == image(symmetry, cell));
        let places = self.tuple.iter().enumerate();
        places.filter_map(|(place, &cell)| Some((place, place_of(cell)?))).unzip()
    }

    /// Under symmetries, tiles that were met on some cells were also met on their mirror image.
    fn has_met_one_side_only(&self) -> bool {
        let initial = self.initial();
        let numbered = self.weights().enumerate();
        let met: Vec<usize> =
            numbered.filter(|pair| pair.1 != initial).map(|pair| pair.0).collect();
        (1..SYMMETRIES).any(|symmetry| {
            let (from, to) = self.overlap(self, symmetry);
            let [here, there] = [from, to].map(|places| {
                met.iter().map(|&number| digits_at(number, &places)).collect::<FxHashSet<_>>()
            });
            // A few may be lost to rounding, or to threads that raced.
            here.symmetric_difference(&there).count() > 100.max(here.len() / 20)
        })
    }

    /// Under symmetries, two tuples that are images of each other learn the same weights.
    fn differs_from_its_image(&self, other: &Self) -> bool {
        (0..SYMMETRIES).any(|symmetry| {
            let (_, places) = other.overlap(self, symmetry);
            if [self, other].iter().any(|table| table.tuple.len() != places.len()) {
                return false;
            }
            let [initial, other_initial] = [self.initial(), other.initial()];
            let mut difference = 0.0;
            let mut size = 0.0;
            for number in 0..self.weights.len() - 1 {
                let own = f64::from(self.stored(number) - initial);
                let others = f64::from(other.stored(digits_at(number, &places)) - other_initial);
                difference += (own - others).abs();
                size += own.abs() + others.abs();
            }
            difference > 0.1 * size
        })
    }
}

/// Refuses a stage that TDL2048+ would not value as the sum of its tables under all symmetries.
fn check_stage(tables: &[TupleWeights<'_>]) -> Result<()> {
    for (index, table) in tables.iter().enumerate() {
        let name: String = table.tuple.iter().map(|cell| format!("{cell:x}")).collect();
        let earlier = &tables[..index];
        if earlier.iter().any(|other| other.tuple == table.tuple) {
            return Err(ensemble());
        }
        if earlier.iter().any(|other| table.differs_from_its_image(other))
            || table.has_met_one_side_only()
        {
            let cause = format!(
                "its pattern {name} was trained without the board's symmetries, as in 8x4patt and \
                9x4patt, and would play wrongly here"
            );
            return Err(Error::input(cause).fix("import a network that has them, such as 5x4patt"));
        }
    }
    Ok(())
}

fn ensemble() -> Error {
    Error::input("it holds more than one network, which TDL2048+ would average")
        .fix("let it merge them, with -i FILE -o MERGED.w, and import that")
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

    fn table(&mut self) -> Result<TupleWeights<'a>> {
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
        let weights = weights.as_chunks().0;
        let number = Reader(name).number(4)? as usize;
        let length = (1..=MAX_TUPLE).find(|length| weights.len() == 1 << (4 * length));
        let tuple: Vec<usize> =
            (0..length.unwrap_or(0)).rev().map(|place| number >> (4 * place) & 15).collect();
        // The digits in its name: 0 in old files, and 8 if it has a stage.
        let width = Reader(&name[4..]).number(2)? as usize;
        let is_tuple = name[6..] == [0, 0]
            && (width == 0 || width >= tuple.len())
            && length.is_some_and(|length| (number & 0x0fff_ffff) >> (4 * length) == 0)
            && (0..tuple.len()).all(|place| !tuple[..place].contains(&tuple[place]));
        if !is_tuple {
            return Err(Error::input(format!(
                "it has a table that is not a tuple of up to {MAX_TUPLE} cells"
            ))
            .fix("only networks of plain patterns, such as 4x6patt, can be imported"));
        }
        Ok(TupleWeights { tuple, stage: number >> 28, weights })
    }
}

pub(crate) fn read(bytes: &[u8]) -> Result<Imported> {
    let mut reader = Reader(bytes.strip_prefix(b"w").unwrap_or(bytes));
    if reader.number(1)? != 0 {
        return Err(foreign());
    }
    let mut tables = (0..reader.number(4)?).map(|_| reader.table()).collect::<Result<Vec<_>>>()?;
    match reader.0.first() {
        // A search's cache may follow.
        None | Some(b'c') => {}
        Some(0 | b'w') => return Err(ensemble()),
        Some(_) => return Err(foreign()),
    }
    tables.order_by_key(|table| table.stage);
    let stages: Vec<&[TupleWeights<'_>]> = tables.chunk_by(|a, b| a.stage == b.stage).collect();
    let tuples_of =
        |stage: &[TupleWeights<'_>]| -> Tuples { stage.iter().map(|t| t.tuple.clone()).collect() };
    let tuples = tuples_of(stages.first().ok_or_else(foreign)?);
    let weight_count: usize = tables.iter().map(|table| table.weights.len()).sum();
    if stages.iter().any(|stage| tuples_of(stage) != tuples) || weight_count >= 1 << 31 {
        return Err(Error::input(
            "its stages differ in their tuples, or it has over 8 GB of weights",
        )
        .fix("import a smaller network whose stages are alike"));
    }

    for stage in &stages {
        check_stage(stage)?;
    }

    let first = tables[0].initial();
    let base = if tables.iter().all(|table| table.initial() == first) { first } else { 0.0 };
    let mut indices = Vec::new();
    let mut weights = Vec::new();
    let learned = tables.iter().flat_map(|table| {
        let repeats = table.repeats() as f32;
        table.weights().map(move |weight| (weight - base) / repeats)
    });
    for (number, weight) in (0..).zip(learned) {
        if !weight.is_finite() {
            return Err(Error::input("it has a weight that is infinite or NaN")
                .fix("train that network again with a lower learning rate"));
        }
        if weight != 0.0 {
            indices.push(number);
            weights.push(weight);
        }
    }
    let images: usize = stages[0].iter().map(|table| SYMMETRIES / table.repeats()).sum();
    let init = f64::from(base) * images as f64;
    Ok(Imported { tuples, stage_count: stages.len(), init, tensors: sparse(indices, weights) })
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::seed::Stream;

    /// A file of tables that began at 7, and were adjusted for random boards that lean to a corner.
    fn trained(names: &[u32], is_symmetric: bool) -> Vec<u8> {
        let mut file = [&[0][..], &(names.len() as u32).to_le_bytes()].concat();
        for name in names {
            let mut weights = vec![7f32; 1 << 12];
            let mut rng = Stream::Map.rng(0);
            for _ in 0..500 {
                let mut board = [0, 1, 2, 3]
                    .map(|y| [0, 1, 2, 3].map(|x| rng.random_range(0..14 - 2 * (x + y))));
                let step = rng.random_range(1.0..2.0);
                for turn in 0..if is_symmetric { 8 } else { 1 } {
                    let tile = |shift: u32| board.as_flattened()[(name >> shift & 15) as usize];
                    weights[tile(8) | tile(4) << 4 | tile(0) << 8] += step;
                    board = [0, 1, 2, 3].map(|y| [0, 1, 2, 3].map(|x| board[3 - x][y]));
                    if turn == 3 {
                        board.reverse();
                    }
                }
            }
            file.extend([&[4][..], &name.to_le_bytes(), &[3, 0, 0, 0, 4, 0]].concat());
            file.extend(4096u64.to_le_bytes());
            file.extend(weights.into_iter().flat_map(f32::to_le_bytes));
            file.extend([0, 0]);
        }
        file
    }

    fn refusal(file: &[u8]) -> String {
        read(file).err().unwrap().to_string()
    }

    #[test]
    fn a_network_without_symmetries_is_refused() {
        // Tuples that are images of each other, and one that is its own.
        for names in [&[0x012, 0xfed][..], &[0x05f, 0x36c], &[0x014]] {
            assert!(read(&trained(names, true)).is_ok());
            assert!(refusal(&trained(names, false)).contains("without the board's symmetries"));
        }
    }

    #[test]
    fn block_training_changes_neither_init_nor_the_weights_that_are_kept() {
        let plain = trained(&[0x012], true);
        let mut blocked = plain.clone();
        let end = blocked.len() - 2;
        blocked[end - 4..end].copy_from_slice(&900f32.to_le_bytes());
        let [plain, blocked] = [plain, blocked].map(|file| read(&file).unwrap());
        assert_eq!([plain.init, blocked.init], [56.0; 2]);
        assert!(plain.tensors == blocked.tensors);
    }

    #[test]
    fn a_tuple_on_a_diagonal_counts_four_times() {
        let diagonal = trained(&[0x05f], true);
        let mut file = diagonal.clone();
        file[6] = 0x12;
        let [row, diagonal] = [file, diagonal].map(|file| read(&file).unwrap());
        assert_eq!([row.init, diagonal.init], [56.0, 28.0]);
        let first = |network: &Imported| network.tensors.get::<f32>("weights").unwrap()[0];
        assert_eq!(first(&row), 2.0 * first(&diagonal));
    }

    #[test]
    fn several_networks_in_one_file_are_refused() {
        assert!(refusal(&trained(&[0x012], true).repeat(2)).contains("more than one network"));
        assert!(refusal(&trained(&[0x012, 0x012], true)).contains("more than one network"));
    }
}
