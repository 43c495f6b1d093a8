//! One row or column: how it slides, and how promising it looks.

/// Slides ranks toward index 0 and gives the score of the merges.
#[inline]
pub(super) fn slide(line: &mut [u8]) -> u64 {
    let (mut filled, mut score, mut may_merge) = (0, 0, false);
    for index in 0..line.len() {
        let rank = std::mem::take(&mut line[index]);
        if rank == 0 {
            continue;
        }
        if may_merge && line[filled - 1] == rank {
            line[filled - 1] += 1;
            score += 2 << rank;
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
pub(super) fn evaluate(line: &[u8]) -> f64 {
    let weight = |rank: u8| f64::from(u32::from(rank).pow(3));
    let (mut rise, mut fall) = (0.0, 0.0);
    for pair in line.windows(2) {
        let change = weight(pair[1]) - weight(pair[0]);
        rise += change.max(0.0);
        fall -= change.min(0.0);
    }
    let tiles = || line.iter().copied().filter(|&rank| rank != 0);
    let free = line.len() - tiles().count();
    let merges = tiles().zip(tiles().skip(1)).filter(|(a, b)| a == b).count();
    let bulk: f64 = tiles().map(weight).sum();
    ALIVE + FREE_CELL * free as f64 + MERGE * merges as f64
        - DISORDER * f64::min(rise, fall)
        - BULK * bulk
}
