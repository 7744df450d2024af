//! Files of JSON Lines that only grow: access logs, cassettes and tokens.
//!
//! A full disk or a power cut can tear a line. That costs no other line, written or read.

use crate::quit::Quit;
use serde_json::{Deserializer, Value};
use std::fs::{self, File, Metadata};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::{io, io::Write, path::Path, sync::Mutex};

/// The modes of a file that has to be made: as the umask allows, or its owner's alone.
pub const SHARED: u32 = 0o666;
pub const PRIVATE: u32 = 0o600;
const MAX_MIB: u64 = 64;
/// How each line that we write starts. Inside a text, the quote would be escaped.
const LINE_START: &str = "{\"";

/// The file is opened for each line, since an editor or logrotate may have replaced it.
pub struct Journal {
    path: String,
    mode: u32,
    /// Held from the look at the file's end until the line is written.
    turn: Mutex<()>,
}

pub struct Loaded<T> {
    pub entries: Vec<T>,
    /// Says where the first entry that could not be read is, if there is one.
    pub loss: Option<String>,
}

impl Journal {
    pub fn open(path: &str, mode: u32) -> Result<Journal, Quit> {
        let (path, turn) = (path.to_owned(), Mutex::default());
        let journal = Journal { path, mode, turn };
        journal.file()?;
        // Our lines would spoil a file in UTF-16.
        if let Some((0xFE | 0xFF, _)) = journal.ends() {
            return Err(journal.unwritable(io::Error::other("it is not UTF-8")));
        }
        Ok(journal)
    }

    /// A second caller waits until the returned file is dropped.
    pub fn lock(&self) -> Result<File, Quit> {
        let file = self.file()?;
        file.lock().map_err(|cause| self.unwritable(cause))?;
        Ok(file)
    }

    pub fn append(&self, line: &Value) -> Result<(), Quit> {
        let _turn = self.turn.lock().expect("no panic");
        let text = match self.ends() {
            None | Some((_, b'\n')) => format!("{line}\n"),
            // The last line may be torn, or an editor may have dropped its line break.
            Some(_) => format!("\n{line}\n"),
        };
        let written = self.file()?.write_all(text.as_bytes());
        written.map_err(|cause| self.unwritable(cause))
    }

    /// Its first byte and its last. `None` if it is empty or, like a pipe, cannot be read back.
    fn ends(&self) -> Option<(u8, u8)> {
        let about = fs::metadata(&self.path).ok().filter(Metadata::is_file)?;
        let (file, mut first, mut last) = (File::open(&self.path).ok()?, [0], [0]);
        file.read_exact_at(&mut first, 0).ok()?;
        let end = about.len().checked_sub(1)?;
        file.read_exact_at(&mut last, end).ok()?;
        Some((first[0], last[0]))
    }

    fn file(&self) -> Result<File, Quit> {
        let mut options = File::options();
        options.mode(self.mode).append(true).create(true);
        let file = options.open(&self.path);
        file.map_err(|cause| self.unwritable(cause))
    }

    fn unwritable(&self, cause: io::Error) -> Quit {
        Quit::cannot(&format!("write {}", self.path), cause)
    }
}

/// Every whole entry, through `read`. An error names the line.
pub fn load<T>(path: &Path, read: fn(&Value) -> Result<T, String>) -> Result<Loaded<T>, String> {
    let text = crate::text::read(path, MAX_MIB)?;
    let (mut entries, mut loss) = (Vec::new(), None);
    for (number, line) in (1..).zip(text.lines()) {
        let at_line = |cause: &str| format!("{}, line {number}: {cause}", path.display());
        let mut rest = line.trim();
        // A power cut can leave zeros where a line should be.
        if !rest.is_empty() && !rest.starts_with(['{', '\0']) {
            return Err(at_line("this is not JSON"));
        }
        // A torn entry has no line break, so the next one may be on its line.
        while !rest.is_empty() {
            let mut values = Deserializer::from_str(rest).into_iter::<Value>();
            if let Some(Ok(value @ Value::Object(_))) = values.next() {
                entries.push(read(&value).map_err(|cause| at_line(&cause))?);
                rest = &rest[values.byte_offset()..];
            } else {
                loss.get_or_insert_with(|| at_line("a torn or damaged entry is skipped"));
                let next = rest.match_indices(LINE_START).find(|&(at, _)| at > 0);
                rest = next.map_or("", |(at, _)| &rest[at..]);
            }
        }
    }
    Ok(Loaded { entries, loss })
}
