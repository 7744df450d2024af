//! Reads that failed. A check takes such a file for absent, so its outcome must not count.

use crate::text;
use std::{fmt::Display, path::Path, sync::OnceLock};

/// How the system's "no such file" ends.
const NOT_FOUND: &str = "(os error 2)";

/// The first is kept.
#[derive(Debug, Default)]
pub struct Mishaps(OnceLock<String>);

impl Mishaps {
    /// `None` if it failed, which is then on record.
    pub fn note<T>(&self, result: Result<T, impl Display>) -> Option<T> {
        let cause = match result {
            Ok(value) => return Some(value),
            Err(cause) => cause.to_string(),
        };
        // A running program may remove a file between two looks at it.
        if !cause.ends_with(NOT_FOUND) {
            self.0.get_or_init(|| cause);
        }
        None
    }

    pub fn read(&self, path: &Path, limit_mib: u64) -> Option<String> {
        self.note(text::read(path, limit_mib))
    }

    pub fn first(&self) -> Option<String> {
        self.0.get().map(unreadable)
    }
}

pub fn unreadable(cause: impl Display) -> String {
    format!("the grader could not read the submission's files: {cause}")
}
