//! One row or column: how it slides, and how promising it looks.

/// Which tiles there are, and which of them merge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merging {
    /// 2, 4, 8 and so on; equal tiles merge.
    Double,
    /// 1, 2, 3, 5 and so on; neighbours in that sequence merge, and so do two 1s.
    Fibonacci,
}

/// By rank, as far as 64 bits hold them, which no board reaches.
const FIBONACCI: [u64; 92] = {
    let mut tiles = [1; 92];
    let mut rank = 2;
    while rank < tiles.len() {
        tiles[rank] = tiles[rank - 1] + tiles[rank - 2];
        rank += 1;
    }
    tiles[0] = 0;
    tiles
};

impl Merging {
    /// The number on a tile; 0 for an empty cell.
    #[inline]
    pub(super) fn tile(self, rank: u8) -> u64 {
        match self {
            Self::Double => (1 << rank) & !1,
            Self::Fibonacci => FIBONACCI[usize::from(rank)],
        }
    }

    /// Whether two tiles merge, into the rank above the larger.
    #[inline]
    fn joins(self, a: u8, b: u8) -> bool {
        match self {
            Self::Double => a == b,
            Self::Fibonacci => a.abs_diff(b) == 1 || (a, b) == (1, 1),
        }
    }
}

/// Slides ranks toward index 0 and gives the score of the merges.
#[inline]
pub(super) fn slide(line: &mut [u8], merging: Merging) -> u64 {
    let mut filled = 0;
    let mut score = 0;
    let mut may_merge = false;
    for index in 0..line.len() {
        let rank = std::mem::take(&mut line[index]);
        if rank == 0 {
            continue;
        }
        if may_merge && merging.joins(line[filled - 1], rank) {
            line[filled - 1] = line[filled - 1].max(rank) + 1;
            score += merging.tile(line[filled - 1]);
            may_merge = false;
        } else {
            line[filled] = rank;
            filled += 1;
            may_merge = true;
        }
    }
    score
}

/// Keeps a living board above a lost one, which search values at 0.
const ALIVE: f64 = 20_000.0;
const FREE_CELL: f64 = 30.0;
const MERGE: f64 = 60.0;
const DISORDER: f64 = 12.0;
const BULK: f64 = 4.0;

/// Rewards free cells and merges on offer. Penalises a line that is not monotonic, and large
/// tiles left unmerged; both by the cube of the rank, so that large tiles matter most.
pub(super) fn evaluate(line: &[u8], merging: Merging) -> f64 {
    let weight = |rank: u8| f64::from(u32::from(rank).pow(3));
    let (mut rise, mut fall) = (0.0, 0.0);
    for pair in line.windows(2) {
        let change = weight(pair[1]) - weight(pair[0]);
        rise += change.max(0.0);
        fall -= change.min(0.0);
    }
    let tiles = || line.iter().copied().filter(|&rank| rank != 0);
    let free = line.len() - tiles().count();
    let merges = tiles().zip(tiles().skip(1)).filter(|&(a, b)| merging.joins(a, b)).count();
    let bulk: f64 = tiles().map(weight).sum();
    ALIVE + FREE_CELL * free as f64 + MERGE * merges as f64
        - DISORDER * f64::min(rise, fall)
        - BULK * bulk
}
