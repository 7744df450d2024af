//! How one check ended.

/// `Ok` is a pass, or what a check needs in order to go on.
pub type CheckOutcome<T = ()> = Result<T, NotPassed>;

#[derive(Clone, Debug, PartialEq)]
pub enum NotPassed {
    Fail(Proof),
    /// For a person: a line of summary, then the evidence.
    Review(String),
    /// It could not be tried.
    Blocked(String),
    /// The submission does not build or start.
    Dead(String),
    /// The fault is ours, or this machine's.
    Trouble(String),
}

/// Shows that a rule is broken.
#[derive(Clone, Debug, PartialEq)]
pub struct Proof {
    pub sent: String,
    pub expected: String,
    pub received: String,
}

impl Proof {
    pub fn labelled(&self) -> [(&'static str, &str); 3] {
        [
            ("sent", &self.sent),
            ("expected", &self.expected),
            ("received", &self.received),
        ]
    }
}

impl NotPassed {
    pub fn reason(&self) -> String {
        match self {
            NotPassed::Fail(proof) => format!(
                "sent {}\nexpected {}\nreceived {}",
                proof.sent, proof.expected, proof.received
            ),
            NotPassed::Review(text)
            | NotPassed::Blocked(text)
            | NotPassed::Dead(text)
            | NotPassed::Trouble(text) => text.clone(),
        }
    }

    /// What this means for a check that needed it to pass.
    pub fn blocking(&self) -> NotPassed {
        match self {
            NotPassed::Fail(_) => NotPassed::Blocked(format!(
                "something that this check needs does not work yet:\n{}",
                self.reason()
            )),
            NotPassed::Trouble(_) => self.clone(),
            _ => NotPassed::Blocked(self.reason()),
        }
    }
}

impl From<std::io::Error> for NotPassed {
    fn from(cause: std::io::Error) -> NotPassed {
        NotPassed::Trouble(format!("the grader could not prepare a check: {cause}"))
    }
}

pub fn expect(holds: bool, sent: &str, expected: &str, received: &str) -> CheckOutcome {
    if holds {
        return Ok(());
    }
    fail(sent, expected, received)
}

pub fn fail<T>(sent: &str, expected: &str, received: &str) -> CheckOutcome<T> {
    Err(NotPassed::Fail(Proof {
        sent: sent.into(),
        expected: expected.into(),
        received: received.into(),
    }))
}

pub fn review<T>(note: &str) -> CheckOutcome<T> {
    Err(NotPassed::Review(note.into()))
}

/// For what a check needs but does not judge: a miss blocks the check and fails nothing.
pub fn needed<T>(outcome: CheckOutcome<T>) -> CheckOutcome<T> {
    outcome.map_err(|miss| miss.blocking())
}
