//! A bounded queue whose items take turns on whichever threads call `work`.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Condvar, Mutex};

/// No lock in this library is held across code that can panic.
pub const UNPOISONED: &str = "no thread panics while it holds the lock";

pub struct Pool<T> {
    queue: Mutex<VecDeque<T>>,
    filled: Condvar,
    /// An item keeps its place during its turn, so it can always go back.
    free_places: AtomicUsize,
}

impl<T> Pool<T> {
    pub fn new(places: usize) -> Pool<T> {
        Pool {
            queue: Mutex::default(),
            filled: Condvar::new(),
            free_places: places.into(),
        }
    }

    /// Never waits: a full pool hands the item back.
    pub fn offer(&self, item: T) -> Option<T> {
        let one_less = |free: usize| free.checked_sub(1);
        match self.free_places.fetch_update(SeqCst, SeqCst, one_less) {
            Ok(_) => self.push(item),
            Err(_) => return Some(item),
        }
        None
    }

    /// Gives turns for ever. An item that `turn` returns goes to the back of the queue.
    pub fn work(&self, turn: impl Fn(T) -> Option<T>) {
        loop {
            match turn(self.pop()) {
                Some(unfinished) => self.push(unfinished),
                None => _ = self.free_places.fetch_add(1, SeqCst),
            }
        }
    }

    fn push(&self, item: T) {
        self.queue.lock().expect(UNPOISONED).push_back(item);
        self.filled.notify_one();
    }

    fn pop(&self) -> T {
        let queue = self.queue.lock().expect(UNPOISONED);
        let filled = self.filled.wait_while(queue, |queue| queue.is_empty());
        let first = filled.expect(UNPOISONED).pop_front();
        first.expect("the wait ends on a filled queue")
    }
}
