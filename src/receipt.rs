//! Constraint 4. A file that is always whole, and is on the disk before anyone is told so.

use crate::{Fields, Safe, UNPOISONED};
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

const RECEIPT_NAME: &str = "last.json";
/// Another process holds the folder's lock for milliseconds. One that holds it this long is stuck.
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
    newest: u64,
    on_disk: u64,
    is_writing: bool,
}

impl Receipts {
    /// Proves that the folder takes a file, and leaves an earlier receipt as it is.
    pub fn open(folder: &Path) -> Result<Receipts, Safe> {
        let _locked_folder = lock(folder, Instant::now() + MAX_LOCK_WAIT)?;
        fs::remove_file(write_draft(folder, RECEIPT_NAME, b"\n")?)?;
        Ok(Receipts {
            folder: folder.to_owned(),
            ..Receipts::default()
        })
    }

    /// Returns once this receipt, or a newer one, is on the disk.
    pub fn save(&self, receipt: Fields, deadline: Instant) -> Result<(), Safe> {
        let deadline = deadline.min(Instant::now() + MAX_LOCK_WAIT);
        let text = format!("{:#}\n", receipt.into_json());
        let mut state = self.state.lock().expect(UNPOISONED);
        state.newest_text = text;
        state.newest += 1;
        let ours = state.newest;
        while state.is_writing && state.on_disk < ours {
            state = self.write_ended.wait(state).expect(UNPOISONED);
        }
        if state.on_disk >= ours {
            return Ok(());
        }
        state.is_writing = true;
        let (number, text) = (state.newest, state.newest_text.clone());
        drop(state);

        let result = replace_file(&self.folder, RECEIPT_NAME, text.as_bytes(), deadline);
        let mut state = self.state.lock().expect(UNPOISONED);
        state.is_writing = false;
        if result.is_ok() {
            state.on_disk = number;
        }
        drop(state);
        self.write_ended.notify_all();
        result
    }
}

/// Readers see the old bytes or the new, never a mix. `until` ends only the wait for a lock.
pub fn replace_file(folder: &Path, name: &str, bytes: &[u8], until: Instant) -> Result<(), Safe> {
    let locked_folder = lock(folder, until)?;
    let draft = write_draft(folder, name, bytes)?;
    fs::rename(draft, folder.join(name))?;
    // Until the folder is synced, a power cut can bring the old file back.
    Ok(locked_folder.sync_all()?)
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

/// Keeps two processes from sharing a draft, for as long as the handle lives.
fn lock(folder: &Path, deadline: Instant) -> Result<File, Safe> {
    fs::create_dir_all(folder)?;
    let handle = File::open(folder)?;
    // The system's own wait for a lock has no time limit.
    loop {
        match handle.try_lock() {
            Ok(()) => return Ok(handle),
            Err(TryLockError::Error(cause)) => return Err(cause.into()),
            Err(_) if Instant::now() < deadline => std::thread::sleep(LOCK_PAUSE),
            Err(_) => return Err("another process holds the folder's lock".into()),
        }
    }
}
