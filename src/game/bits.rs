//! Sets of squares, in as few words as a board allows.

use std::hash::Hash;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use rand::Rng as _;

use crate::base::seed::Rng;

pub(crate) trait Bits:
    Copy
    + Eq
    + Hash
    + Send
    + Sync
    + 'static
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
{
    const NONE: Self;
    const CAPACITY: usize;

    /// The words of two sets.
    type Pair: Copy + Ord + Hash + Send + Sync + AsRef<[u64]> + for<'a> TryFrom<&'a [u64]>;

    fn pair(self, other: Self) -> Self::Pair;

    fn only(index: usize) -> Self;

    /// Each member raised by `distance`. Those that leave the range are lost.
    fn up(self, distance: usize) -> Self;

    fn down(self, distance: usize) -> Self;

    fn count(self) -> u32;

    /// The lowest member of a set that has one.
    fn first(self) -> usize;

    fn without_first(self) -> Self;

    #[inline(always)]
    fn any(self) -> bool {
        self != Self::NONE
    }

    #[inline(always)]
    fn has(self, index: usize) -> bool {
        (self & Self::only(index)).any()
    }

    /// The member that has `rank` lower ones.
    #[inline]
    fn nth(self, rank: u32) -> usize {
        (0..rank).fold(self, |rest, _| rest.without_first()).first()
    }

    #[inline(always)]
    fn members(self) -> impl Iterator<Item = usize> {
        let mut rest = self;
        std::iter::from_fn(move || {
            let first = rest.any().then(|| rest.first())?;
            rest = rest.without_first();
            Some(first)
        })
    }

    fn of(members: impl IntoIterator<Item = usize>) -> Self {
        members.into_iter().fold(Self::NONE, |set, index| set | Self::only(index))
    }
}

/// A draw below `count`. Its bias, under `count` in 2^64, is the price of having no branch.
#[inline(always)]
pub(crate) fn below(count: u32, rng: &mut Rng) -> u32 {
    ((u128::from(rng.next_u64()) * u128::from(count)) >> 64) as u32
}

/// By byte and rank, where that set bit is.
static NTH_IN_BYTE: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let mut rest = byte;
        let mut rank = 0;
        while rest != 0 {
            table[byte][rank] = (rest as u8).trailing_zeros() as u8;
            (rest, rank) = (rest & (rest - 1), rank + 1);
        }
        byte += 1;
    }
    table
};

macro_rules! integer_methods {
    () => {
        const NONE: Self = 0;
        const CAPACITY: usize = Self::BITS as usize;

        #[inline(always)]
        fn only(index: usize) -> Self {
            1 << index
        }

        #[inline(always)]
        fn up(self, distance: usize) -> Self {
            self.unbounded_shl(distance as u32)
        }

        #[inline(always)]
        fn down(self, distance: usize) -> Self {
            self.unbounded_shr(distance as u32)
        }

        #[inline(always)]
        fn count(self) -> u32 {
            self.count_ones()
        }

        #[inline(always)]
        fn first(self) -> usize {
            self.trailing_zeros() as usize
        }

        #[inline(always)]
        fn without_first(self) -> Self {
            self & self.wrapping_sub(1)
        }
    };
}

impl Bits for u64 {
    type Pair = [u64; 2];

    integer_methods!();

    #[inline]
    fn pair(self, other: Self) -> [u64; 2] {
        [self, other]
    }

    /// Without a branch, by running totals of the bytes' counts (Vigna, 2008).
    #[inline(always)]
    fn nth(self, rank: u32) -> usize {
        const ONES: u64 = u64::MAX / 255;
        let twos = self - ((self >> 1) & (0x55 * ONES));
        let fours = (twos & (0x33 * ONES)) + (twos >> 2 & (0x33 * ONES));
        let totals = ((fours + (fours >> 4)) & (0x0f * ONES)).wrapping_mul(ONES);
        let passed = (((u64::from(rank) * ONES) | (0x80 * ONES)) - totals) & (0x80 * ONES);
        let place = (8 * passed.count_ones()) & 63;
        let within = rank - u32::from((totals << 8 >> place) as u8);
        place as usize
            + usize::from(NTH_IN_BYTE[usize::from((self >> place) as u8)][within as usize & 7])
    }
}

impl Bits for u128 {
    type Pair = [u64; 4];

    integer_methods!();

    #[inline]
    fn pair(self, other: Self) -> [u64; 4] {
        [self as u64, (self >> 64) as u64, other as u64, (other >> 64) as u64]
    }
}

const WORDS: usize = 6;

/// Room for a board of 19x19 and its margin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Wide([u64; WORDS]);

macro_rules! word_by_word {
    ($($operator:ident::$method:ident),*) => {$(
        impl $operator for Wide {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(std::array::from_fn(|word| self.0[word].$method(other.0[word])))
            }
        }
    )*};
}

word_by_word!(BitAnd::bitand, BitOr::bitor, BitXor::bitxor);

impl Not for Wide {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(self.0.map(Not::not))
    }
}

impl Wide {
    #[inline(always)]
    fn word(&self, index: usize) -> u64 {
        self.0.get(index).copied().unwrap_or(0)
    }
}

impl Bits for Wide {
    const NONE: Self = Self([0; WORDS]);
    const CAPACITY: usize = 64 * WORDS;

    type Pair = [u64; 2 * WORDS];

    fn pair(self, other: Self) -> Self::Pair {
        bytemuck::cast([self.0, other.0])
    }

    #[inline]
    fn only(index: usize) -> Self {
        Self(std::array::from_fn(|word| u64::from(word == index / 64) << (index % 64)))
    }

    #[inline]
    fn up(self, distance: usize) -> Self {
        let (words, bits) = (distance / 64, distance % 64);
        let source = |word: usize, back: usize| self.word(word.wrapping_sub(words + back));
        Self(std::array::from_fn(|word| source(word, 0) << bits | source(word, 1).down(64 - bits)))
    }

    #[inline]
    fn down(self, distance: usize) -> Self {
        let (words, bits) = (distance / 64, distance % 64);
        let source = |word: usize| self.word(word + words);
        Self(std::array::from_fn(|word| source(word) >> bits | source(word + 1).up(64 - bits)))
    }

    #[inline]
    fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    #[inline]
    fn first(self) -> usize {
        self.0.iter().position(|&word| word != 0).map_or(0, |word| 64 * word + self.0[word].first())
    }

    #[inline]
    fn without_first(self) -> Self {
        self & !Self::only(self.first())
    }

    #[inline(always)]
    fn has(self, index: usize) -> bool {
        self.word(index / 64) >> (index % 64) & 1 == 1
    }

    #[inline]
    fn members(self) -> impl Iterator<Item = usize> {
        (0..WORDS).flat_map(move |word| self.0[word].members().map(move |bit| 64 * word + bit))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn check<B: Bits>(members: &BTreeSet<usize>, distance: usize) {
        let list: Vec<usize> = members.iter().copied().filter(|&at| at < B::CAPACITY).collect();
        let set = B::of(list.iter().copied());
        assert_eq!(
            (set.members().collect::<Vec<_>>(), set.count() as usize),
            (list.clone(), list.len())
        );
        assert!(
            list.iter().enumerate().all(|(rank, &at)| set.nth(rank as u32) == at && set.has(at))
        );
        assert!(
            set.up(distance)
                == B::of(list.iter().map(|at| at + distance).filter(|&at| at < B::CAPACITY))
        );
        assert!(set.down(distance) == B::of(list.iter().filter_map(|at| at.checked_sub(distance))));
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn sets_agree_with_lists(members in prop::collection::btree_set(0..384usize, 0..300), distance in 0..200usize) {
            check::<u64>(&members, distance);
            check::<u128>(&members, distance);
            check::<Wide>(&members, distance);
        }
    }
}
