//! Finds eight weights at a time with AVX2. This is the crate's only unsafe code.
//!
//! A shuffle lays out four cells of each of eight features, and two multiply-adds turn each
//! four into a number. A second round does the same for a feature's next four cells.

use std::arch::x86_64::{
    __m128i, __m256i, _MM_HINT_T0, _mm_prefetch, _mm256_add_epi32, _mm256_broadcastsi128_si256,
    _mm256_madd_epi16, _mm256_maddubs_epi16, _mm256_mullo_epi32, _mm256_shuffle_epi8,
};

use bytemuck::{cast, pod_read_unaligned};

use super::features::{Feature, Features, LANES};

const MAX_CELLS: usize = 16;
const MAX_DIGITS: usize = 8;
/// The first multiply-add takes signed bytes.
const MAX_RANGE: u32 = i8::MAX as u32;

/// Four digits of each of eight features.
struct Quad {
    cells: __m256i,
    within_pairs: __m256i,
    between_pairs: __m256i,
}

struct Group {
    low: Quad,
    high: Quad,
    high_scale: __m256i,
    base: __m256i,
}

/// Exists only on a processor that has AVX2.
pub(super) struct Locator {
    groups: Vec<Group>,
}

impl Locator {
    /// `None` if the processor or the features do not allow it.
    pub fn new(features: &Features) -> Option<Self> {
        let fits = |feature: &Feature| {
            feature.digits.len() <= MAX_DIGITS
                && feature.digits.iter().all(|digit| digit.1 <= MAX_RANGE)
        };
        let usable = is_x86_feature_detected!("avx2")
            && features.cell_count <= MAX_CELLS
            && features.list.iter().all(fits);
        let spare = features.weight_count as u32;
        usable.then(|| Self {
            groups: features.list.chunks(LANES).map(|group| Group::new(group, spare)).collect(),
        })
    }

    /// As [`Features::locate`], and prefetches the selected `weights`.
    #[inline]
    pub fn locate(&self, cells: &[u8], selected: &mut [u32], weights: &[f32]) {
        // SAFETY: `new` gives a locator only after it has detected AVX2.
        unsafe { self.locate_with_avx2(cells, selected, weights) }
    }

    #[target_feature(enable = "avx2")]
    fn locate_with_avx2(&self, cells: &[u8], selected: &mut [u32], weights: &[f32]) {
        let cells = _mm256_broadcastsi128_si256(pod_read_unaligned::<__m128i>(&cells[..MAX_CELLS]));
        let number = |quad: &Quad| {
            let pairs =
                _mm256_maddubs_epi16(_mm256_shuffle_epi8(cells, quad.cells), quad.within_pairs);
            _mm256_madd_epi16(pairs, quad.between_pairs)
        };
        for (group, selected) in self.groups.iter().zip(selected.as_chunks_mut::<LANES>().0) {
            let high = _mm256_mullo_epi32(number(&group.high), group.high_scale);
            *selected =
                cast(_mm256_add_epi32(_mm256_add_epi32(number(&group.low), high), group.base));
        }
        for &index in &*selected {
            _mm_prefetch::<_MM_HINT_T0>(weights.as_ptr().wrapping_add(index as usize).cast());
        }
    }
}

/// A feature's digit: its cell and its range. Beyond the last, a shuffle index that gives 0.
fn digit(group: &[Feature], lane: usize, position: usize) -> (u8, u32) {
    let digit = group.get(lane).and_then(|feature| feature.digits.get(position));
    digit.map_or((0x80, 1), |&(cell, range)| (cell as u8, range))
}

impl Group {
    fn new(group: &[Feature], spare: u32) -> Self {
        let low_range = |lane| (0..4).map(|position| digit(group, lane, position).1).product();
        let base = |lane| group.get(lane).map_or(spare, |feature: &Feature| feature.base);
        Self {
            low: Quad::new(group, 0),
            high: Quad::new(group, 4),
            high_scale: cast::<[u32; LANES], _>(std::array::from_fn(low_range)),
            base: cast::<[u32; LANES], _>(std::array::from_fn(base)),
        }
    }
}

impl Quad {
    fn new(group: &[Feature], first: usize) -> Self {
        let digits: [[(u8, u32); 4]; LANES] =
            std::array::from_fn(|lane| [0, 1, 2, 3].map(|next| digit(group, lane, first + next)));
        Self {
            cells: cast(digits.map(|quad| quad.map(|digit| digit.0))),
            within_pairs: cast(digits.map(|quad| [1, quad[0].1 as u8, 1, quad[2].1 as u8])),
            between_pairs: cast(digits.map(|quad| [1, (quad[0].1 * quad[1].1) as u16])),
        }
    }
}
