//! Numbered turns at something. Checks may run in processes of their own, so a turn is a lock on a
//! file.

use crate::process::wait_until;
use std::fs::{self, File, TryLockError};
use std::{io, path::Path, time::Duration};

pub struct Turn {
    pub index: usize,
    lock: File,
}

impl Turn {
    /// Waits for one of `count` turns. All who share them name the same `folder`.
    pub fn wait(folder: &Path, count: usize) -> io::Result<Turn> {
        fs::create_dir_all(folder)?;
        // Only the first in the queue looks for a free turn, so that nobody is passed over.
        let queue = File::create(folder.join("queue"))?;
        queue.lock()?;
        let mut found = None;
        wait_until(Duration::MAX, || {
            found = first_free(folder, count).transpose();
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

fn first_free(folder: &Path, count: usize) -> io::Result<Option<Turn>> {
    for index in 0..count {
        let lock = File::create(folder.join(index.to_string()))?;
        match lock.try_lock() {
            Ok(()) => return Ok(Some(Turn { index, lock })),
            Err(TryLockError::WouldBlock) => {}
            Err(TryLockError::Error(cause)) => return Err(cause),
        }
    }
    Ok(None)
}
