//! Where a submission lies, what it is built and run under, and whether its files could be read.

use super::{sandbox::Sandbox, tree};
use crate::text;
use std::{fmt::Display, io, path::Path, path::PathBuf, sync::OnceLock};

pub struct Site {
    pub scratch: PathBuf,
    pub sandbox: Sandbox,
    /// The texts of the files that the candidate was sent.
    pub handed_out: Vec<String>,
    /// What the run's submissions share: their turns to start, and the copies of the packet.
    pub run_folder: PathBuf,
    /// The first read that failed. A check takes such a file for absent, so its outcome is void.
    pub mishap: OnceLock<String>,
}

impl Site {
    pub fn hand_in_path(&self) -> PathBuf {
        self.scratch.join("hand-in")
    }

    /// `None` if it failed, which is then on record.
    pub fn note<T>(&self, result: io::Result<T>) -> Option<T> {
        // A running program may remove a file between two looks at it.
        if let Err(cause) = &result
            && cause.kind() != io::ErrorKind::NotFound
        {
            self.mishap.get_or_init(|| unreadable(cause));
        }
        result.ok()
    }

    pub fn read(&self, path: &Path, limit_mib: u64) -> Option<String> {
        let bytes = self.note(tree::first_bytes(path, (limit_mib << 20) + 1))?;
        if bytes.len() as u64 > limit_mib << 20 {
            let cause = format!("{} is over the limit of {limit_mib} MiB", path.display());
            return self.note(Err(io::Error::other(cause)));
        }
        Some(text::decode(&bytes))
    }
}

pub fn unreadable(cause: impl Display) -> String {
    format!("the grader could not read the submission's files: {cause}")
}
