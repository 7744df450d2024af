//! One reviewer at one round, and what they may see of it. What they must not see yet, a
//! colleague's mark or a name, is left out here, and so never reaches the browser.

use super::Refused;
use crate::result::{Criterion, Verdict};
use crate::round::{Attempt, Record, Round, Standing, privacy};
use crate::{quit::Quit, text};
use std::sync::mpsc::Sender;

const UNSHOWN_TROUBLE: &str =
    "a file of the round cannot be read or written, and the terminal says which.";

pub struct Desk {
    pub round: Round,
    /// Empty for a reviewer who gave no name.
    pub by: String,
    pub is_blind: bool,
    /// To a thread that prints, since a terminal that nobody reads must not hold the round's lock.
    pub terminal: Sender<String>,
}

impl Desk {
    /// The name that the page shows.
    pub fn shown(&self, name: &str) -> String {
        if self.is_blind {
            privacy::alias(name)
        } else {
            name.to_owned()
        }
    }

    /// With the marks that `viewer` may see, or else with everyone's. A comment may give a person
    /// away in any words, so a blind reviewer reads their colleagues' only once they have finished.
    pub fn standing(&self, record: &Record, attempt: &Attempt, viewer: Option<&str>) -> Standing {
        let mut standing = Standing::of(record, attempt, viewer);
        if !self.is_blind {
            return standing;
        }
        privacy::hide_names(&mut standing, record, &self.by);
        let own = Standing::of(record, attempt, Some(&self.by));
        if own.result.criteria().any(|one| is_to_mark(&own, one)) {
            for ruling in standing.rulings.values_mut() {
                ruling.withhold_words_from(&self.by);
            }
        }
        standing
    }

    /// What the page is told. The cause may hold a name or a path, so a blind page does not get it.
    pub fn trouble(&self, cause: Quit) -> Refused {
        let cause = cause.message();
        // That thread lives as long as the server.
        let _ = self.terminal.send(text::safe(cause));
        let shown = if self.is_blind {
            UNSHOWN_TROUBLE
        } else {
            cause
        };
        (500, shown.into())
    }
}

/// After a failed gate no row counts, and an error wants another run, not marks.
pub fn is_to_mark(standing: &Standing, criterion: &Criterion) -> bool {
    let counts = !matches!(standing.result.verdict(), Verdict::Fail | Verdict::Error);
    let is_wanted = criterion.is_open() && counts;
    let has_withheld_marks = standing.rulings[&criterion.id].withheld > 0;
    !criterion.is_marked() && (is_wanted || has_withheld_marks)
}
