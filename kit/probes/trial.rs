//! What one check is given: the submission, the exercise, and random values of its own.

use super::exercise::{Exercise, Variables};
use super::logged_call::Lookup;
use crate::submission::ports::{self, Claim};
use crate::submission::{Document, Submission, hand_in::HandIn};
use crate::submission::{server::RunningServer, work_dir::WorkDir};
use crate::{endpoint::mock::MockEndpoint, random::Random};
use std::sync::{Arc, Mutex};
use std::{cell::RefCell, io, path::Path};

pub struct Trial<'a> {
    pub submission: &'a Arc<Submission>,
    pub exercise: &'a Exercise,
    /// The check's own, on top of the exercise's.
    pub variables: &'a Variables,
    /// `None` unless an access log was given.
    pub lookup: Option<&'a Lookup<'a>>,
    /// The read-only copy of the packet in which this check's scripts run.
    pub packet_copy: &'a Path,
    /// The run's, from which `random` comes.
    pub seed: u64,
    pub random: Random,
    /// For a check that shares its server with others.
    pub kept: Option<&'a Kept>,
    pub footnotes: &'a Mutex<Footnotes>,
}

/// What a check has to tell beside its outcome.
#[derive(Clone, Default)]
pub struct Footnotes {
    /// Whether what was seen last is a wait that ran out, or a time that we judge. A busy machine
    /// can cause such a miss, so it is tried again alone.
    pub depends_on_time: bool,
    pub remark: Option<String>,
    /// The paths of the files that its note quotes.
    pub documents: Vec<String>,
}

impl Trial<'_> {
    pub fn note_time(&self, depends_on_time: bool) {
        self.footnotes.lock().expect("no panic").depends_on_time = depends_on_time;
    }

    pub fn hand_in(&self) -> HandIn<'_> {
        HandIn::of(&self.submission.site)
    }

    /// Stands with the check's result, even if that is a pass.
    pub fn remark(&self, remark: String) {
        self.footnotes.lock().expect("no panic").remark = Some(remark);
    }

    /// The document, as a note quotes it.
    pub fn show(&self, document: &Document) -> String {
        let mut footnotes = self.footnotes.lock().expect("no panic");
        footnotes.documents.push(document.path.clone());
        document.shown()
    }
}

/// A fresh copy of the submission, with a mock endpoint of its own.
pub struct Stage {
    /// Declared first, so that it stops before its folder goes.
    pub server: Option<RunningServer>,
    pub endpoint: MockEndpoint,
    _endpoint_port: Claim,
    pub work_dir: WorkDir,
}

/// Holds a stage whose server was left running.
pub type Kept = RefCell<Option<Stage>>;

impl Stage {
    pub fn new(submission: &Arc<Submission>) -> io::Result<Stage> {
        let claim = ports::claim_free()?;
        Ok(Stage {
            server: None,
            endpoint: MockEndpoint::start(claim.port)?,
            _endpoint_port: claim,
            work_dir: WorkDir::new(submission)?,
        })
    }
}
