//! What one check is given: the submission, the exercise, and random values of its own.

use super::exercise::{Exercise, Variables};
use super::{kept::Kept, logged_call::Lookup};
use crate::random::Random;
use crate::submission::{Submission, hand_in::HandIn};
use std::sync::Arc;

pub struct Trial<'a> {
    pub submission: &'a Arc<Submission>,
    pub exercise: &'a Exercise,
    /// The check's own, on top of the exercise's.
    pub variables: &'a Variables,
    /// `None` unless an access log was given.
    pub lookup: Option<&'a Lookup<'a>>,
    pub random: Random,
    /// For a check that shares its server with others.
    pub kept: Option<&'a Kept>,
}

impl Trial<'_> {
    pub fn hand_in(&self) -> HandIn<'_> {
        self.submission.hand_in()
    }
}
