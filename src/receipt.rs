//! A file that is always whole, and is on the disk before anyone is told so.

use crate::UNPOISONED;
use serde_json::Value;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex};
use std::thread;
use std::time::{Duration, Instant};

const RECEIPT_NAME: &str = "last.json";
/// Another writer holds the folder's lock for milliseconds. One that holds it this long is stuck.
const MAX_LOCK_WAIT: Duration = Duration::from_secs(10);
const LOCK_PAUSE: Duration = Duration::from_millis(2);

/// `last.json` in a folder. Requests that wait together share one write, of the newest receipt.
#[derive(Default)]
pub struct Receipts {
    folder: PathBuf,
    state: Mutex<State>,
    write_ended: Condvar,
}

/// Receipts are numbered as they come.
#[derive(Default)]
struct State {
    newest_text: String,
    newest_number: u64,
    number_on_disk: u64,
    is_writing: bool,
}

impl Receipts {
    /// Proves that the folder takes a file, and leaves an earlier receipt as it is.
    pub fn open(folder: &Path) -> io::Result<Receipts> {
        retry_while_locked(Instant::now() + MAX_LOCK_WAIT, || {
            let _locked_folder = make_and_lock(folder)?;
            let draft = write_draft(folder, RECEIPT_NAME, b"\n")?;
            fs::remove_file(draft)
        })?;
        Ok(Receipts {
            folder: folder.to_owned(),
            ..Receipts::default()
        })
    }

    /// Returns once this receipt, or a newer one, is on the disk.
    pub fn save(&self, receipt: &Value) -> io::Result<()> {
        self.save_by(receipt, Instant::now() + MAX_LOCK_WAIT)
    }

    /// As `save`, but it waits for another process's lock no later than `deadline`.
    /// The disk itself is waited for without limit, since a write cannot be abandoned.
    pub fn save_by(&self, receipt: &Value, deadline: Instant) -> io::Result<()> {
        let number = self.make_newest(format!("{receipt:#}\n"));
        let deadline = deadline.min(Instant::now() + MAX_LOCK_WAIT);
        retry_while_locked(deadline, || self.ensure_on_disk(number))
    }

    fn make_newest(&self, text: String) -> u64 {
        let mut state = self.state.lock().expect(UNPOISONED);
        state.newest_text = text;
        state.newest_number += 1;
        state.newest_number
    }

    fn newest(&self) -> (String, u64) {
        let state = self.state.lock().expect(UNPOISONED);
        (state.newest_text.clone(), state.newest_number)
    }

    /// One thread writes at a time. The others wait, and most then find that its write was of
    /// their receipt or a newer one. Of the rest, the first to wake becomes the next writer.
    fn ensure_on_disk(&self, number: u64) -> io::Result<()> {
        let mut state = self.state.lock().expect(UNPOISONED);
        while state.is_writing && state.number_on_disk < number {
            state = self.write_ended.wait(state).expect(UNPOISONED);
        }
        if state.number_on_disk >= number {
            return Ok(());
        }
        state.is_writing = true;
        drop(state);

        // On a busy machine, this lets the threads that are nearly done share the write.
        thread::yield_now();
        let (text, number_written) = self.newest();
        let result = try_replace(&self.folder, RECEIPT_NAME, text.as_bytes());

        let mut state = self.state.lock().expect(UNPOISONED);
        state.is_writing = false;
        if result.is_ok() {
            state.number_on_disk = number_written;
        }
        drop(state);
        self.write_ended.notify_all();
        result
    }
}

/// Readers see the old bytes or the new, never a mix. The file has mode 0600.
pub fn replace_file(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    let deadline = Instant::now() + MAX_LOCK_WAIT;
    retry_while_locked(deadline, || try_replace(folder, name, bytes))
}

fn try_replace(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    let locked_folder = make_and_lock(folder)?;
    let draft = write_draft(folder, name, bytes)?;
    fs::rename(draft, folder.join(name))?;
    // Until the folder is synced, a power cut can bring the old file back.
    locked_folder.sync_all()
}

/// The draft has one name, so that kills leave one draft at most.
fn write_draft(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    let path = folder.join(format!(".{name}.draft"));
    let mut options = File::options();
    options.write(true).create(true).truncate(true).mode(0o600);
    let mut draft = options.open(&path)?;
    draft.write_all(bytes)?;
    draft.sync_all()?;
    Ok(path)
}

/// Keeps two processes from sharing a draft, for as long as the handle lives. It never waits:
/// a lock that another holds is `WouldBlock`.
fn make_and_lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let handle = File::open(folder)?;
    handle.try_lock()?;
    Ok(handle)
}

/// The system's own wait for a lock has no time limit, so we try again and again instead.
fn retry_while_locked(deadline: Instant, write: impl Fn() -> io::Result<()>) -> io::Result<()> {
    loop {
        match write() {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            result => return result,
        }
        if Instant::now() + LOCK_PAUSE >= deadline {
            return Err(io::Error::other("another process holds the folder's lock"));
        }
        thread::sleep(LOCK_PAUSE);
    }
}
