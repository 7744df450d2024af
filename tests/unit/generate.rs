//! Seeded input for the parsers. `ROUNDS=1000000 cargo test --release generated` is a long run.

pub struct Generator(u64);

/// Runs `property` with one generator for each seed.
pub fn for_each_seed(mut property: impl FnMut(&mut Generator)) {
    let rounds = std::env::var("ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    for seed in 1..=rounds {
        property(&mut Generator(u64::wrapping_mul(
            seed,
            0x2545_F491_4F6C_DD1D,
        )));
    }
}

impl Generator {
    /// Marsaglia's xorshift.
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % bound
    }

    /// One of `samples` after up to three edits: a cut, a repeat, or one of `pieces` put in.
    pub fn mutant(&mut self, samples: &[&str], pieces: &[&str]) -> String {
        let mut text: Vec<char> = samples[self.below(samples.len())].chars().collect();
        for _ in 0..self.below(4) {
            let start = self.below(text.len() + 1);
            let end = text.len().min(start + self.below(6));
            let new: Vec<char> = match self.below(6) {
                0 => Vec::new(),
                1 => text[start..end].repeat(2),
                2 => vec![['é', '海', '🙂', '\0'][self.below(4)]],
                _ => pieces[self.below(pieces.len())]
                    .chars()
                    .chain(text[start..end].iter().copied())
                    .collect(),
            };
            text.splice(start..end, new);
        }
        text.into_iter().collect()
    }
}
