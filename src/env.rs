//! Settings from the environment. An error names the variable and the remedy, never the value.

use std::env::{self, VarError};
use std::ops::RangeInclusive;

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
    let value = setting(name)?.map_or(Some(default), |text| text.parse().ok());
    let (low, high) = (range.start(), range.end());
    let value = value.filter(|value| range.contains(value));
    value.ok_or_else(|| format!("{name} must be a whole number from {low} to {high}"))
}
