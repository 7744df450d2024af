//! Constraint 4. A file that is always whole, and is on the disk before anyone is told so.

use crate::{Fields, Safe, UNPOISONED};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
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
        retry_while_locked(None, || {
            let _locked_folder = lock(folder)?;
            fs::remove_file(write_draft(folder, RECEIPT_NAME, b"\n")?)
        })?;
        Ok(Receipts {
            folder: folder.to_owned(),
            ..Receipts::default()
        })
    }

    /// Returns once this receipt, or a newer one, is on the disk.
    pub fn save(&self, receipt: Fields, deadline: Instant) -> Result<(), Safe> {
        let text = format!("{:#}\n", receipt.into_json());
        let mut state = self.state.lock().expect(UNPOISONED);
        state.newest_text = text;
        state.newest += 1;
        let ours = state.newest;
        drop(state);
        retry_while_locked(Some(deadline), || self.ensure_on_disk(ours))
    }

    fn ensure_on_disk(&self, ours: u64) -> io::Result<()> {
        let mut state = self.state.lock().expect(UNPOISONED);
        while state.is_writing && state.on_disk < ours {
            state = self.write_ended.wait(state).expect(UNPOISONED);
        }
        if state.on_disk >= ours {
            return Ok(());
        }
        state.is_writing = true;
        let (number, text) = (state.newest, state.newest_text.clone());
        drop(state);

        let result = replace_file(&self.folder, RECEIPT_NAME, text.as_bytes());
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

/// Readers see the old bytes or the new, never a mix.
pub fn replace_file(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    let locked_folder = lock(folder)?;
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

/// Keeps two processes from sharing a draft, for as long as the handle lives.
fn lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let handle = File::open(folder)?;
    handle.try_lock()?;
    Ok(handle)
}

/// The system's own wait for a lock has no time limit, so we try again and again instead.
pub fn retry_while_locked(
    deadline: Option<Instant>,
    write: impl Fn() -> io::Result<()>,
) -> Result<(), Safe> {
    let latest = Instant::now() + MAX_LOCK_WAIT;
    let deadline = deadline.unwrap_or(latest).min(latest);
    loop {
        match write() {
            Ok(()) => return Ok(()),
            Err(cause) if cause.kind() != ErrorKind::WouldBlock => return Err(cause.into()),
            Err(_) if Instant::now() < deadline => std::thread::sleep(LOCK_PAUSE),
            Err(_) => return Err("another process holds the folder's lock".into()),
        }
    }
}
