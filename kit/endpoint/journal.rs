//! Files of JSON Lines that only grow: access logs, cassettes and tokens.

use serde_json::Value;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

const MAX_MIB: u64 = 64;

pub struct Journal {
    path: String,
    /// For a file that has to be made.
    mode: u32,
    _lock: Option<File>,
}

impl Journal {
    pub fn open(path: &str) -> Result<Journal, String> {
        let journal = Journal {
            path: path.into(),
            mode: 0o666,
            _lock: None,
        };
        journal.end_last_line()?;
        Ok(journal)
    }

    /// A new file is its owner's alone, and a second caller waits until this one is dropped.
    pub fn open_private(path: &str) -> Result<Journal, String> {
        let mut journal = Journal {
            path: path.into(),
            mode: 0o600,
            _lock: None,
        };
        let locked = journal.file().and_then(|file| file.lock().map(|()| file));
        journal._lock = Some(locked.map_err(|cause| journal.unwritable(cause))?);
        journal.end_last_line()?;
        Ok(journal)
    }

    pub fn append(&self, line: &Value) -> Result<(), String> {
        self.write(&format!("{line}\n"))
    }

    /// An editor may have dropped the last line break. Our lines would spoil a file that is not UTF-8.
    fn end_last_line(&self) -> Result<(), String> {
        self.write("")?;
        if !Path::new(&self.path).is_file() {
            return Ok(());
        }
        let text = fs::read_to_string(&self.path).map_err(|cause| self.unwritable(cause))?;
        if text.is_empty() || text.ends_with('\n') {
            return Ok(());
        }
        self.write("\n")
    }

    /// One write to a file in append mode, so that threads do not mix their lines.
    fn write(&self, text: &str) -> Result<(), String> {
        let written = self
            .file()
            .and_then(|mut file| file.write_all(text.as_bytes()));
        written.map_err(|cause| self.unwritable(cause))
    }

    /// It is opened for each line, since an editor or logrotate may have put another in its place.
    fn file(&self) -> io::Result<File> {
        File::options()
            .mode(self.mode)
            .append(true)
            .create(true)
            .open(&self.path)
    }

    fn unwritable(&self, cause: io::Error) -> String {
        format!("cannot write {}: {cause}", self.path)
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
