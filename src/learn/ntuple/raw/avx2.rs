//! What `Features::locate` and `Staging::apply` do, with AVX2.

use std::arch::x86_64::*;

use bytemuck::{cast, pod_read_unaligned};

use crate::learn::ntuple::features::{BLOCK, Digit, Feature, Features, LANES};

/// Ultimate tic-tac-toe fills six blocks.
const MAX_BLOCKS: usize = 6;
const MAX_DIGITS: usize = 8;
/// The shuffle index that gives 0.
const NO_CELL: u8 = 0x80;

/// The multipliers that turn four bytes into one number, by way of two pairs.
struct Radix {
    within_pairs: __m256i,
    between_pairs: __m256i,
}

/// Four digits of each of eight features. A shuffle lays them out, four bytes to a feature.
struct Quad {
    cells: [__m256i; MAX_BLOCKS],
    fine: Radix,
    coarse: Radix,
    /// The coarse strides outgrow a multiply-add, so their common factor is applied after it.
    coarse_scale: __m256i,
}

struct Group {
    base: __m256i,
    first: Quad,
    second: Option<Quad>,
}

/// Finds eight weights at a time. It exists only on a processor that has AVX2.
pub(in crate::learn::ntuple) struct Locator {
    groups: Vec<Group>,
}

impl Locator {
    /// `None` if the processor or the features do not allow it.
    pub fn new(features: &Features) -> Option<Self> {
        let usable = is_x86_feature_detected!("avx2")
            && features.cell_room() <= MAX_BLOCKS * BLOCK
            && features.list.iter().all(|feature| feature.digits.len() <= MAX_DIGITS);
        let groups = features.list.chunks(LANES).map(|group| Group::new(group, features.spare));
        usable.then(|| Self { groups: groups.collect() })
    }

    #[inline(always)]
    pub fn locate(&self, cells: &[u8], offset: u32, selected: &mut [u32]) {
        // SAFETY: `new` gives a locator only after it has detected AVX2.
        unsafe {
            match cells.len() / BLOCK {
                1 => self.locate_in::<1>(cells, offset, selected),
                2 => self.locate_in::<2>(cells, offset, selected),
                3 => self.locate_in::<3>(cells, offset, selected),
                4 => self.locate_in::<4>(cells, offset, selected),
                5 => self.locate_in::<5>(cells, offset, selected),
                _ => self.locate_in::<MAX_BLOCKS>(cells, offset, selected),
            }
        }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn locate_in<const BLOCKS: usize>(&self, cells: &[u8], offset: u32, selected: &mut [u32]) {
        let mut blocks = [_mm256_setzero_si256(); BLOCKS];
        for (block, cells) in blocks.iter_mut().zip(&cells.as_chunks::<BLOCK>().0[..BLOCKS]) {
            *block = _mm256_broadcastsi128_si256(cast(*cells));
        }
        let number = |digits, radix: &Radix| {
            _mm256_madd_epi16(_mm256_maddubs_epi16(digits, radix.within_pairs), radix.between_pairs)
        };
        let part = |quad: &Quad| {
            let mut digits = _mm256_setzero_si256();
            for (&block, &cells) in blocks.iter().zip(&quad.cells) {
                digits = _mm256_or_si256(digits, _mm256_shuffle_epi8(block, cells));
            }
            let fine = _mm256_and_si256(digits, _mm256_set1_epi8(3));
            let coarse = _mm256_srli_epi16::<2>(_mm256_xor_si256(digits, fine));
            let coarse = _mm256_mullo_epi32(number(coarse, &quad.coarse), quad.coarse_scale);
            _mm256_add_epi32(number(fine, &quad.fine), coarse)
        };
        for (group, selected) in self.groups.iter().zip(selected.as_chunks_mut::<LANES>().0) {
            let base = _mm256_add_epi32(group.base, _mm256_set1_epi32(offset as i32));
            let mut index = _mm256_add_epi32(base, part(&group.first));
            if let Some(second) = &group.second {
                index = _mm256_add_epi32(index, part(second));
            }
            *selected = cast(index);
        }
    }
}

impl Group {
    fn new(group: &[Feature], spare: u32) -> Self {
        let base = |lane| group.get(lane).map_or(spare, |feature: &Feature| feature.base);
        let is_long = group.iter().any(|feature| feature.digits.len() > 4);
        Self {
            base: cast::<[u32; LANES], _>(std::array::from_fn(base)),
            first: Quad::new(group, 0),
            second: is_long.then(|| Quad::new(group, 4)),
        }
    }
}

impl Quad {
    fn new(group: &[Feature], first: usize) -> Self {
        let digits: [[Option<Digit>; 4]; LANES] = std::array::from_fn(|lane| {
            [0, 1, 2, 3].map(|next| group.get(lane)?.digits.get(first + next).copied())
        });
        let cells = |block: usize| {
            let within = |digit: Option<Digit>| match digit {
                Some(Digit { cell, .. }) if cell / BLOCK == block => (cell % BLOCK) as u8,
                _ => NO_CELL,
            };
            cast(digits.map(|quad| quad.map(within)))
        };
        let strides = |of: fn(Digit) -> u32| digits.map(|quad| quad.map(|d| d.map_or(0, of)));
        let coarse = strides(|digit| digit.coarse_stride);
        Self {
            cells: std::array::from_fn(cells),
            fine: Radix::new(strides(|digit| digit.fine_stride)),
            coarse: Radix::new(coarse.map(|quad| quad.map(|stride| stride / quad[0].max(1)))),
            coarse_scale: cast(coarse.map(|quad| quad[0])),
        }
    }
}

impl Radix {
    /// Each stride is 0, or up to 64 times the one before; the third is at most 4096.
    fn new(strides: [[u32; 4]; LANES]) -> Self {
        let ratio = |high: u32, low: u32| (high / low.max(1)) as u8;
        Self {
            within_pairs: cast(strides.map(|[a, b, c, d]| [1, ratio(b, a), 1, ratio(d, c)])),
            between_pairs: cast(strides.map(|[a, _, c, _]| [a as u16, c as u16])),
        }
    }
}

/// Renumbers cells of up to 16 values by a table. It exists only on a processor that has AVX2.
pub(in crate::learn::ntuple) struct Renumberer {
    /// By the set of values that are present, from `lowest` up: what each value becomes.
    tables: Vec<[u8; BLOCK]>,
    lowest: u32,
}

impl Renumberer {
    pub fn new(range: usize, lowest: u32, renumber: impl Fn(u32, u8) -> u8) -> Option<Self> {
        let lowest = lowest.min(BLOCK as u32);
        let table = |set: u32| std::array::from_fn(|value| renumber(set << lowest, value as u8));
        (is_x86_feature_detected!("avx2") && range <= BLOCK).then(|| Self {
            tables: (0..1 << (BLOCK as u32 - lowest)).map(table).collect(),
            lowest,
        })
    }

    /// Gives the set of values that were present.
    #[inline(always)]
    pub fn apply(&self, cells: &mut [u8]) -> u32 {
        // SAFETY: `new` gives a renumberer only after it has detected AVX2.
        unsafe { self.apply_with_avx2(cells.as_chunks_mut().0) }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn apply_with_avx2(&self, blocks: &mut [[u8; BLOCK]]) -> u32 {
        // Each cell becomes its bit: of a set's low byte in one half, of its high byte in the other.
        const BITS: u64 = 0x8040_2010_0804_0201;
        let mut bits = _mm256_setzero_si256();
        for block in &*blocks {
            let cells = _mm256_broadcastsi128_si256(pod_read_unaligned(block));
            bits = _mm256_or_si256(bits, _mm256_shuffle_epi8(cast([BITS, 0, 0, BITS]), cells));
        }
        let (low, high) = (_mm256_castsi256_si128(bits), _mm256_extracti128_si256::<1>(bits));
        let mut sets = _mm_or_si128(_mm_unpacklo_epi8(low, high), _mm_unpackhi_epi8(low, high));
        sets = _mm_or_si128(sets, _mm_srli_si128::<8>(sets));
        sets = _mm_or_si128(sets, _mm_srli_si128::<4>(sets));
        sets = _mm_or_si128(sets, _mm_srli_si128::<2>(sets));
        let present = _mm_extract_epi16::<0>(sets) as u32;
        let table = cast(self.tables[(present >> self.lowest) as usize]);
        blocks.iter_mut().for_each(|block| *block = cast(_mm_shuffle_epi8(table, cast(*block))));
        present
    }
}
