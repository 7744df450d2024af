//! A bounded queue whose items take turns on whichever threads call `work`.

use crate::UNPOISONED;
use std::collections::VecDeque;
use std::sync::{Condvar, Mutex};

pub struct Pool<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
}

struct State<T> {
    queue: VecDeque<T>,
    /// An item keeps its place during its turn, so it can always go back.
    free_places: usize,
    is_closed: bool,
}

impl<T> Pool<T> {
    pub fn new(places: usize) -> Pool<T> {
        let state = State {
            queue: VecDeque::new(),
            free_places: places,
            is_closed: false,
        };
        Pool {
            state: Mutex::new(state),
            changed: Condvar::new(),
        }
    }

    /// Never waits: a full pool hands the item back.
    pub fn offer(&self, item: T) -> Result<(), T> {
        let mut state = self.state.lock().expect(UNPOISONED);
        if state.free_places == 0 {
            return Err(item);
        }
        state.free_places -= 1;
        state.queue.push_back(item);
        drop(state);
        self.changed.notify_one();
        Ok(())
    }

    /// Gives turns until the pool is closed. An item that `turn` returns goes to the back.
    pub fn work(&self, turn: impl Fn(T) -> Option<T>) {
        let mut state = self.state.lock().expect(UNPOISONED);
        while !state.is_closed {
            let Some(item) = state.queue.pop_front() else {
                state = self.changed.wait(state).expect(UNPOISONED);
                continue;
            };
            drop(state);
            let unfinished = turn(item);
            state = self.state.lock().expect(UNPOISONED);
            match unfinished {
                Some(item) => state.queue.push_back(item),
                None => state.free_places += 1,
            }
        }
    }

    pub fn close(&self) {
        self.state.lock().expect(UNPOISONED).is_closed = true;
        self.changed.notify_all();
    }
}
