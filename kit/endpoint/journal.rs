//! Files of JSON Lines that only grow: access logs, cassettes and tokens.
//!
//! A full disk or a power cut can tear a line. That costs no other line, written or read.

use serde_json::{Deserializer, Value};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;
use std::sync::Mutex;

const MAX_MIB: u64 = 64;
/// How each line that we write starts. Inside a text, the quote would be escaped.
const LINE_START: &str = "{\"";

pub struct Journal {
    path: String,
    /// For a file that has to be made.
    mode: u32,
    /// Held from the look at the file's end until the line is written.
    turn: Mutex<()>,
    _lock: Option<File>,
}

pub struct Loaded<T> {
    pub entries: Vec<T>,
    /// Says where the first entry that could not be read is, if there is one.
    pub loss: Option<String>,
}

impl Journal {
    pub fn open(path: &str) -> Result<Journal, String> {
        Journal::with_mode(path, 0o666)
    }

    /// A new file is its owner's alone, and a second caller waits until this one is dropped.
    pub fn open_private(path: &str) -> Result<Journal, String> {
        let mut journal = Journal::with_mode(path, 0o600)?;
        let locked = journal.file().and_then(|file| file.lock().map(|()| file));
        journal._lock = Some(locked.map_err(|cause| journal.unwritable(cause))?);
        Ok(journal)
    }

    fn with_mode(path: &str, mode: u32) -> Result<Journal, String> {
        let journal = Journal {
            path: path.into(),
            mode,
            turn: Mutex::default(),
            _lock: None,
        };
        let checked = journal.file().and_then(|_| journal.refuse_utf_16());
        checked.map_err(|cause| journal.unwritable(cause))?;
        Ok(journal)
    }

    /// Our lines would spoil such a file.
    fn refuse_utf_16(&self) -> io::Result<()> {
        if self.length() > 0 && matches!(self.byte_at(0), Some(0xFE | 0xFF)) {
            return Err(io::Error::other("it is not UTF-8"));
        }
        Ok(())
    }

    pub fn append(&self, line: &Value) -> Result<(), String> {
        self.write(line).map_err(|cause| self.unwritable(cause))
    }

    fn write(&self, line: &Value) -> io::Result<()> {
        let _turn = self.turn.lock().expect("no panic");
        let mut text = format!("{line}\n");
        // The last line may be torn, or an editor may have dropped its line break.
        let length = self.length();
        if length > 0 && self.byte_at(length - 1) != Some(b'\n') {
            text.insert(0, '\n');
        }
        self.file()?.write_all(text.as_bytes())
    }

    /// It is 0 for what cannot be read back, such as a pipe.
    fn length(&self) -> u64 {
        match fs::metadata(&self.path) {
            Ok(file) if file.is_file() => file.len(),
            _ => 0,
        }
    }

    /// `None` if the file has just been rotated.
    fn byte_at(&self, offset: u64) -> Option<u8> {
        let (file, mut byte) = (File::open(&self.path).ok()?, [0]);
        file.read_exact_at(&mut byte, offset).ok()?;
        Some(byte[0])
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

/// Every whole entry, through `read`. An error names the line.
pub fn load<T>(
    path: &Path,
    read: impl Fn(&Value) -> Result<T, String>,
) -> Result<Loaded<T>, String> {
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
                rest = from_next_entry(rest);
            }
        }
    }
    Ok(Loaded { entries, loss })
}

fn from_next_entry(torn: &str) -> &str {
    let next = torn.match_indices(LINE_START).find(|&(at, _)| at > 0);
    next.map_or("", |(at, _)| &torn[at..])
}
