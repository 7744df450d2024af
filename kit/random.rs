//! Random values that a seed repeats (SplitMix64). They are unguessable enough for a take-home.

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub struct Random(AtomicU64);

impl Random {
    pub fn seeded(seed: u64) -> Random {
        Random(seed.into())
    }

    pub fn fresh() -> Random {
        Random::seeded(RandomState::new().hash_one(()))
    }

    pub fn below(&self, bound: u64) -> u64 {
        const STEP: u64 = 0x9E37_79B9_7F4A_7C15;
        let mut bits = self.0.fetch_add(STEP, Relaxed).wrapping_add(STEP);
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        (bits ^ (bits >> 31)) % bound
    }

    pub fn pick<T: Copy>(&self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    pub fn hex(&self) -> String {
        format!("{:012x}", self.below(1 << 48))
    }

    /// Pronounceable, so that a filter for key-like strings leaves it alone.
    pub fn word(&self) -> String {
        let syllable = |_| [self.pick(b"bdfghklmnprstvz"), self.pick(b"aeiou")];
        (0..4).flat_map(syllable).map(char::from).collect()
    }

    pub fn words(&self, count: usize) -> String {
        let words: Vec<String> = (0..count).map(|_| self.word()).collect();
        words.join(" ")
    }
}
