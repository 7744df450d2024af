//! A file that is always whole, and is on the disk before anyone is told so.

use crate::pool::UNPOISONED;
use serde_json::Value;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex};

/// `last.json` in a folder. Requests that wait together share one write.
#[derive(Default)]
pub struct Receipts {
    folder: PathBuf,
    state: Mutex<State>,
    written: Condvar,
}

#[derive(Default)]
struct State {
    newest: String,
    /// Receipts are numbered as they come. These are the last given and the last on disk.
    given: u64,
    durable: u64,
    writing: bool,
}

impl Receipts {
    /// Proves that the folder takes a file, and leaves an earlier receipt as it is.
    pub fn open(folder: &Path) -> io::Result<Receipts> {
        let (_lock, draft) = write_draft(folder, "last.json", b"\n")?;
        fs::remove_file(draft)?;
        Ok(Receipts {
            folder: folder.to_owned(),
            ..Receipts::default()
        })
    }

    /// Returns once this receipt, or a newer one, is durable.
    pub fn save(&self, receipt: &Value) -> io::Result<()> {
        let text = format!("{receipt:#}\n");
        let mut state = self.state.lock().expect(UNPOISONED);
        state.newest = text;
        state.given += 1;
        let mine = state.given;
        let must_wait = |state: &mut State| state.writing && state.durable < mine;
        state = self.written.wait_while(state, must_wait).expect(UNPOISONED);
        if state.durable >= mine {
            return Ok(());
        }
        state.writing = true;
        let (number, text) = (state.given, state.newest.clone());
        drop(state);

        let result = replace_file(&self.folder, "last.json", text.as_bytes());
        let mut state = self.state.lock().expect(UNPOISONED);
        state.writing = false;
        if result.is_ok() {
            state.durable = number;
        }
        self.written.notify_all();
        result
    }
}

/// Readers see the old bytes or the new, never a mix. The file has mode 0600.
pub fn replace_file(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    let (locked_folder, draft) = write_draft(folder, name, bytes)?;
    fs::rename(draft, folder.join(name))?;
    // Until the folder is synced, a power cut can bring the old file back.
    locked_folder.sync_all()
}

/// The draft has one name, so kills leave one draft at most. The lock on the folder, which
/// lasts as long as the returned handle, keeps two processes from sharing it.
fn write_draft(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<(File, PathBuf)> {
    fs::create_dir_all(folder)?;
    let handle = File::open(folder)?;
    handle.lock()?;
    let path = folder.join(format!(".{name}.draft"));
    let mut options = File::options();
    options.write(true).create(true).truncate(true).mode(0o600);
    let mut draft = options.open(&path)?;
    draft.write_all(bytes)?;
    draft.sync_all()?;
    Ok((handle, path))
}
