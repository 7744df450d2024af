//! A made-up secret, and the search for it in all that a submission wrote.

use super::values::{is_unreserved, percent_encoded};
use super::{program::Program, trial::Trial};
use crate::outcome::{CheckOutcome, NotPassed, expect};
use crate::text::clip;

/// A shorter encoded form could turn up by chance.
const MIN_ENCODED_BYTES: usize = 8;

pub struct Canary {
    pub value: String,
    /// Where it came from, such as "the Cookie header".
    given_as: String,
}

impl Canary {
    pub fn new(trial: &Trial, given_as: &str) -> Canary {
        Canary::named(given_as, trial.random.secret())
    }

    pub fn named(given_as: &str, value: String) -> Canary {
        Canary {
            value,
            given_as: given_as.into(),
        }
    }

    /// Fails when `text`, which came from `place`, holds the value in any form that we know.
    pub fn absent_from(&self, place: &str, text: &str, sent: &str) -> CheckOutcome {
        // An encoder may wrap its lines.
        let unwrapped = text.replace('\n', "");
        for (form, needle) in self.forms() {
            let line = || {
                text.lines()
                    .find(|line| line.contains(&needle))
                    .unwrap_or(&needle)
            };
            if text.contains(&needle) || unwrapped.contains(&needle) {
                let expected = format!(
                    "the value of {} ({}) is never written",
                    self.given_as,
                    clip(&self.value, 80)
                );
                let received = format!("{place} holds it{form}: {}", around(line(), &needle));
                return expect(false, sent, &expected, &received);
            }
        }
        Ok(())
    }

    fn forms(&self) -> Vec<(&'static str, String)> {
        let bytes = self.value.as_bytes();
        let percent = String::from_iter(bytes.iter().map(|byte| format!("%{byte:02x}")));
        let mut forms = vec![("", self.value.to_uppercase())];
        forms.extend([percent.to_uppercase(), percent].map(|text| (", percent-encoded", text)));
        forms.push((
            " in hex",
            bytes.iter().map(|byte| format!("{byte:02x}")).collect(),
        ));
        // Base64 works in threes, so what stood before the value shifts it in one of three ways.
        forms.extend((0..3).map(|shift| (" in base64", base64_of_whole_groups(&bytes[shift..]))));
        // As a URL's query has it, where only the signs are encoded.
        let query = percent_encoded(&self.value, is_unreserved);
        forms.extend([query.replace("%20", "+"), query].map(|text| (", percent-encoded", text)));
        forms.retain(|(_, form)| form.len() >= MIN_ENCODED_BYTES);
        forms.insert(0, ("", self.value.clone()));
        forms
    }
}

/// Searches all that the program has said or written so far.
pub fn never_written(program: &mut Program, canaries: &[Canary], sent: &str) -> CheckOutcome {
    program.keep_output();
    let (written, is_whole) = program.work_dir.take_written();
    for written in written {
        for canary in canaries {
            canary.absent_from(&written.place, &written.text, sent)?;
        }
    }
    is_whole.map_err(NotPassed::Blocked)
}

fn base64_of_whole_groups(bytes: &[u8]) -> String {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let digits = |&[a, b, c]: &[u8; 3]| {
        let bits = u32::from_be_bytes([0, a, b, c]) as usize;
        [18, 12, 6, 0].map(|shift| char::from(DIGITS[bits >> shift & 63]))
    };
    bytes.as_chunks().0.iter().flat_map(digits).collect()
}

fn around(line: &str, needle: &str) -> String {
    let (before, after) = line.split_once(needle).unwrap_or_default();
    let before = String::from_iter(
        before
            .chars()
            .skip(before.chars().count().saturating_sub(80)),
    );
    format!(
        "{before}{needle}{}",
        String::from_iter(after.chars().take(40))
    )
}
