//! A running server, with its copy and its endpoint, that one check leaves for the next.

use crate::endpoint::mock::MockEndpoint;
use crate::submission::{ports::Claim, server::RunningServer, work_dir::WorkDir};
use std::ops::{Deref, DerefMut};
use std::sync::Mutex;

#[derive(Default)]
pub struct Kept {
    /// Declared first, so that it stops before its folder goes.
    pub server: Shelf<Option<RunningServer>>,
    pub endpoint: Shelf<MockEndpoint>,
    pub endpoint_port: Shelf<Claim>,
    pub work_dir: Shelf<WorkDir>,
}

pub struct Shelf<T>(Mutex<Option<T>>);

/// A value that goes on its shelf when its user is done, if it has a shelf.
pub struct Loan<'k, T> {
    value: Option<T>,
    shelf: Option<&'k Shelf<T>>,
}

impl Kept {
    pub fn has_server(&self) -> bool {
        matches!(*self.server.0.lock().expect("no panic"), Some(Some(_)))
    }

    pub fn clear(&self) {
        self.server.take();
        self.endpoint.take();
        self.endpoint_port.take();
        self.work_dir.take();
    }
}

impl<T> Shelf<T> {
    fn take(&self) -> Option<T> {
        self.0.lock().expect("no panic").take()
    }
}

impl<T> Default for Shelf<T> {
    fn default() -> Shelf<T> {
        Shelf(Mutex::new(None))
    }
}

impl<'k, T> Loan<'k, T> {
    /// What is on the shelf, or else a new one.
    pub fn of(
        shelf: Option<&'k Shelf<T>>,
        make: impl FnOnce() -> std::io::Result<T>,
    ) -> std::io::Result<Loan<'k, T>> {
        let value = Some(shelf.and_then(Shelf::take).map_or_else(make, Ok)?);
        Ok(Loan { value, shelf })
    }

    /// From now on it ends with its user. Returns whether it would have been kept.
    pub fn make_private(&mut self) -> bool {
        self.shelf.take().is_some()
    }
}

impl<T> Deref for Loan<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().expect("only the drop takes it")
    }
}

impl<T> DerefMut for Loan<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.value.as_mut().expect("only the drop takes it")
    }
}

impl<T> Drop for Loan<'_, T> {
    fn drop(&mut self) {
        if let Some(shelf) = self.shelf {
            *shelf.0.lock().expect("no panic") = self.value.take();
        }
    }
}
