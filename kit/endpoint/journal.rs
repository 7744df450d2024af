//! Files of JSON Lines that only grow: access logs, cassettes and tokens.

use serde_json::Value;
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;

const MAX_MIB: u64 = 64;

pub struct Journal {
    path: String,
    file: File,
}

impl Journal {
    pub fn open(path: &str) -> Result<Journal, String> {
        Journal::with_mode(path, 0o666)
    }

    /// A new file is its owner's alone, and a second caller waits until this one is dropped.
    pub fn open_private(path: &str) -> Result<Journal, String> {
        let journal = Journal::with_mode(path, 0o600)?;
        let locked = journal.file.lock();
        locked.map_err(|cause| format!("cannot lock {path}: {cause}"))?;
        Ok(journal)
    }

    fn with_mode(path: &str, mode: u32) -> Result<Journal, String> {
        let file = File::options()
            .mode(mode)
            .read(true)
            .append(true)
            .create(true)
            .open(path);
        let file = file.map_err(|cause| format!("cannot write {path}: {cause}"))?;
        let journal = Journal {
            path: path.into(),
            file,
        };
        // An editor may have dropped the last line break.
        let length = journal.file.metadata().map_or(0, |about| about.len());
        let mut last = [b'\n'];
        if length > 0 && journal.file.read_at(&mut last, length - 1).is_ok() && last != *b"\n" {
            journal.write("\n")?;
        }
        Ok(journal)
    }

    pub fn append(&self, line: &Value) -> Result<(), String> {
        self.write(&format!("{line}\n"))
    }

    /// One write to a file in append mode, so that threads do not mix their lines.
    fn write(&self, text: &str) -> Result<(), String> {
        let written = (&self.file).write_all(text.as_bytes());
        written.map_err(|cause| format!("cannot write {}: {cause}", self.path))
    }
}

/// Every line, through `read`. An error names the line.
pub fn load<T>(path: &Path, read: impl Fn(&Value) -> Result<T, String>) -> Result<Vec<T>, String> {
    let text = crate::text::read(path, MAX_MIB)?;
    let lines = (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.trim().is_empty());
    let parse = |(number, line): (usize, &str)| {
        let value = serde_json::from_str(line).map_err(|_| "this is not JSON".to_owned());
        let item = value.and_then(|value| read(&value));
        item.map_err(|cause| format!("{}, line {number}: {cause}", path.display()))
    };
    lines.map(parse).collect()
}
