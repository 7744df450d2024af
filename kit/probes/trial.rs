//! What one check is given: the submission, the exercise, and random values of its own.

use super::exercise::{Exercise, Variables};
use super::kept::Kept;
use crate::random::Random;
use crate::submission::{Submission, hand_in::HandIn};
use std::sync::Arc;

pub struct Trial<'a> {
    pub submission: &'a Arc<Submission>,
    pub exercise: &'a Exercise,
    /// The check's own, on top of the exercise's.
    pub variables: &'a Variables,
    /// The request ids in the access log, if one was given.
    pub issued_ids: Option<&'a [String]>,
    pub random: Random,
    /// For a check that shares its server with others.
    pub kept: Option<&'a Kept>,
}

impl Trial<'_> {
    pub fn hand_in(&self) -> HandIn<'_> {
        self.submission.hand_in()
    }
}
