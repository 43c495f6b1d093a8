//! All randomness comes from one seed, split into streams that share nothing.

use rand::SeedableRng;

/// The random number generator (RNG) behind every random choice. Its output is the same on every platform.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;

/// What a derived seed is for. The numbers are part of what a seed means: never change one.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    TrainingEpisode = 1,
    /// The periodic evaluation during training, kept apart so that `eval` is a fresh test.
    ValidationEpisode = 2,
    EvaluationEpisode = 3,
    /// The choices of a learner or an agent within one episode.
    Choices = 4,
    InitialValues = 5,
    Map = 6,
    /// The values that a sweep draws.
    Sweep = 7,
    /// The random moves with which a pair of games begins.
    Opening = 8,
    /// The training episodes of all but the first of several parallel environments.
    ParallelEpisode = 9,
}

impl Stream {
    /// Seed number `index` of this stream. Hashing each part in turn keeps neighbouring seeds
    /// apart, where `seed + index` would give runs 0 and 1 the same episodes.
    #[inline]
    pub fn seed(self, seed: u64, index: u64) -> u64 {
        mix(mix(mix(seed) ^ self as u64) ^ index)
    }

    #[inline]
    pub fn rng(self, seed: u64) -> Rng {
        Rng::seed_from_u64(self.seed(seed, 0))
    }
}

/// For people at play, who want a new game each time. Nothing that is measured uses it.
pub(crate) fn from_clock() -> u64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |time| mix(time.as_nanos() as u64) >> 32)
}

/// The SplitMix64 hash (Steele, Lea and Flood, 2014).
#[inline]
pub(crate) fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

#[cfg(test)]
mod tests {
    use super::Stream::*;
    use std::collections::HashSet;

    #[test]
    fn neighbouring_runs_and_streams_share_no_seed() {
        let mut seen = HashSet::new();
        for run in 0..8 {
            for stream in [TrainingEpisode, ValidationEpisode, EvaluationEpisode, Choices] {
                for index in 0..2000 {
                    assert!(seen.insert(stream.seed(run, index)));
                }
            }
        }
    }
}
