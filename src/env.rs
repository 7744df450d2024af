//! Settings from the environment. An error names the variable and the remedy, never the value.

use std::env::{self, VarError};
use std::ops::RangeInclusive;
use std::time::Duration;

/// A day: more than any use needs, and far from overflowing a deadline.
pub const MAX_MS: u64 = 86_400_000;

/// The variable's value, trimmed because a `.env` may be saved with CRLF. Blank means unset.
pub fn setting(name: &str) -> Result<Option<String>, String> {
    match env::var(name) {
        Ok(value) if !value.trim().is_empty() => Ok(Some(value.trim().to_owned())),
        Err(VarError::NotUnicode(_)) => Err(format!("{name} is not UTF-8: set it again")),
        _ => Ok(None),
    }
}

pub fn number(name: &str, default: u64, range: RangeInclusive<u64>) -> Result<u64, String> {
    let value = match setting(name)? {
        Some(text) => text.parse(),
        None => Ok(default),
    };
    let (low, high) = (range.start(), range.end());
    match value {
        Ok(value) if range.contains(&value) => Ok(value),
        _ => Err(format!(
            "{name} must be a whole number from {low} to {high}"
        )),
    }
}

/// A variable that holds a time, from one millisecond to one day.
pub fn milliseconds(name: &str, default_ms: u64) -> Result<Duration, String> {
    number(name, default_ms, 1..=MAX_MS).map(Duration::from_millis)
}
