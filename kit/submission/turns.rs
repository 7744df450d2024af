//! As many starts at once as there are cores, across the whole cohort. Checks may run in processes
//! of their own, so a turn is a lock on a file.

use crate::{parallel, process::wait_until};
use std::fs::{File, TryLockError};
use std::{io, path::Path, time::Duration};

/// Held while a program starts.
pub struct Turn {
    lock: File,
}

impl Turn {
    /// `folder` is the same for every submission of a run.
    pub fn wait(folder: &Path) -> io::Result<Turn> {
        // Only the first in the queue looks for a free turn, so that nobody is passed over.
        let queue = File::create(folder.join("queue"))?;
        queue.lock()?;
        let mut found = None;
        wait_until(Duration::MAX, || {
            found = free_turn(folder).transpose();
            found.is_some()
        });
        queue.unlock()?;
        found.expect("the wait has no other end")
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        // To close the file is not enough while a child that is being started has a copy of it.
        let _ = self.lock.unlock();
    }
}

fn free_turn(folder: &Path) -> io::Result<Option<Turn>> {
    for index in 0..parallel::cores() {
        let lock = File::create(folder.join(index.to_string()))?;
        match lock.try_lock() {
            Ok(()) => return Ok(Some(Turn { lock })),
            Err(TryLockError::WouldBlock) => {}
            Err(TryLockError::Error(cause)) => return Err(cause),
        }
    }
    Ok(None)
}
