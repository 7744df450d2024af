//! Settings from the environment. An error names the variable and the remedy, never the value.

use crate::Safe;
use std::env::{self, VarError};
use std::{ops::RangeInclusive, time::Duration};

/// A day: more than any use needs, and far from overflowing a deadline.
pub const MAX_MS: u64 = 86_400_000;

/// The variable's value, trimmed because a `.env` may be saved with CRLF. Blank means unset.
pub fn setting(name: &'static str) -> Result<Option<String>, Safe> {
    match env::var(name) {
        Ok(value) if !value.trim().is_empty() => Ok(Some(value.trim().to_owned())),
        Err(VarError::NotUnicode(_)) => Err(Safe::from("{} must be UTF-8").fill(name)),
        _ => Ok(None),
    }
}

pub fn number(name: &'static str, default: u64, range: RangeInclusive<u64>) -> Result<u64, Safe> {
    let Some(text) = setting(name)? else {
        return Ok(default);
    };
    match text.parse() {
        Ok(value) if range.contains(&value) => Ok(value),
        _ => Err(Safe::from("{} must be a whole number from {} to {}")
            .fill(name)
            .fill(Safe::number(*range.start()))
            .fill(Safe::number(*range.end()))),
    }
}

pub fn milliseconds(name: &'static str, default_ms: u64) -> Result<Duration, Safe> {
    number(name, default_ms, 1..=MAX_MS).map(Duration::from_millis)
}
