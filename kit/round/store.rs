//! The files of a round. Each is written whole or not at all, and is as open to others as the
//! round's folder is, so that a colleague's account can work in it.

use crate::{quit::Quit, submission::tree::unless_absent, text};
use serde_json::Value;
use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub const RESULTS: &str = "results";
pub const ATTEMPTS: &str = "attempts";
pub const FILES: &str = "files";
pub const PAGE: &str = "report.html";
pub const SCORES: &str = "scores.csv";
/// Only the holder of the lock writes, so one draft is enough, and a kill leaves no others behind.
pub const DRAFT: &str = ".draft";
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Store {
    pub folder: PathBuf,
}

impl Store {
    /// Held until the file is dropped. A file system that has no locks is used without one.
    pub fn lock(&self) -> Result<File, Quit> {
        let folder = self.folder.display();
        let handle = File::open(self.folder.join(RESULTS)).map_err(|cause| {
            format!("{folder} has no results ({cause}): make them with takehome grade --out")
        })?;
        let deadline = Instant::now() + PATIENCE;
        while let Err(TryLockError::WouldBlock) = handle.try_lock() {
            if Instant::now() > deadline {
                let cause = format!("another takehome has held {folder} for 30 s");
                return Err(Quit::Trouble(cause + ": is one of them suspended?"));
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(handle)
    }

    /// A path in the round, as a message names it.
    pub fn shown(&self, path: impl AsRef<Path>) -> String {
        self.folder.join(path).display().to_string()
    }

    /// The JSON files in one of the round's folders, in order, by their paths from the round.
    pub fn list(&self, folder: &str) -> Result<Vec<PathBuf>, String> {
        let unreadable = |cause| format!("cannot read {}: {cause}", self.shown(folder));
        let listing = match fs::read_dir(self.folder.join(folder)) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            listing => listing.map_err(unreadable)?,
        };
        let mut paths = Vec::new();
        for item in listing {
            let name = item.map_err(unreadable)?.file_name();
            let shown = name.to_string_lossy();
            // macOS leaves a `._` file beside each one that it copies.
            if shown.ends_with(".json") && !shown.starts_with("._") {
                paths.push(Path::new(folder).join(name));
            }
        }
        paths.sort();
        Ok(paths)
    }

    pub fn has(&self, path: impl AsRef<Path>) -> Result<bool, String> {
        let found = self.folder.join(&path).try_exists();
        found.map_err(|cause| format!("cannot read {}: {cause}", self.shown(path)))
    }

    /// A JSON file of ours, in the version that we know.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Value, String> {
        let (text, path) = (text::read(&self.folder.join(&path), 64)?, self.shown(path));
        match serde_json::from_str::<Value>(&text) {
            Ok(value) if value["version"] == 1 => Ok(value),
            Ok(_) => Err(format!(
                "{path} is not of version 1, which this takehome reads"
            )),
            Err(cause) => Err(format!("{path} is not JSON: {cause}")),
        }
    }

    pub fn write_json(&self, path: impl AsRef<Path>, value: &Value) -> Result<(), Quit> {
        self.write(path, &format!("{value:#}\n"))
    }

    /// A file that has this text is not touched, since a colleague's may be in a synced folder.
    pub fn write(&self, path: impl AsRef<Path>, text: &str) -> Result<(), Quit> {
        let whole = self.folder.join(&path);
        if whole.is_file() && fs::read(whole).is_ok_and(|old| old == text.as_bytes()) {
            return Ok(());
        }
        self.write_with_mode(path.as_ref(), text.as_bytes(), 0o666)
    }

    /// The file gets those bits of `mode` that the round's folder has.
    pub fn write_with_mode(&self, path: &Path, content: &[u8], mode: u32) -> Result<(), Quit> {
        let draft = self.folder.join(DRAFT);
        let write = || {
            unless_absent(fs::remove_file(&draft))?;
            let mut file = File::create_new(&draft)?;
            self.share(&draft, mode)?;
            file.write_all(content)?;
            file.sync_all()
        };
        write().map_err(|cause| self.cannot("write", path, cause))?;
        self.rename(DRAFT.as_ref(), path)
    }

    pub fn rename(&self, from: &Path, to: &Path) -> Result<(), Quit> {
        let whole = self.folder.join(to);
        self.make_folder(&whole.with_file_name(""))
            .and_then(|()| fs::rename(self.folder.join(from), whole))
            .map_err(|cause| self.cannot("write", to, cause))
    }

    /// Says whether it was there.
    pub fn remove(&self, path: &Path) -> Result<bool, Quit> {
        let removed = unless_absent(fs::remove_file(self.folder.join(path)));
        let removed = removed.map_err(|cause| self.cannot("remove", path, cause))?;
        Ok(removed.is_some())
    }

    fn cannot(&self, action: &str, path: &Path, cause: io::Error) -> Quit {
        Quit::Trouble(format!("cannot {action} {}: {cause}", self.shown(path)))
    }

    pub fn make_folder(&self, folder: &Path) -> io::Result<()> {
        if folder.is_dir() {
            return Ok(());
        }
        if let Some(parent) = folder.parent() {
            self.make_folder(parent)?;
        }
        fs::create_dir_all(folder)?;
        self.share(folder, 0o2777)
    }

    fn share(&self, path: &Path, wanted_bits: u32) -> io::Result<()> {
        let round = fs::metadata(&self.folder)?;
        // We may be outside that group, and some file systems have neither groups nor modes.
        let _ = chown(path, None, Some(round.gid()));
        let _ = fs::set_permissions(path, Permissions::from_mode(round.mode() & wanted_bits));
        Ok(())
    }
}

pub fn evidence_path(name: &str) -> String {
    format!("evidence/{name}.txt")
}
