//! A made-up secret, and the search for it in all that a submission wrote.

use super::Program;
use super::values::{is_unreserved, percent_encoded};
use crate::outcome::{CheckOutcome, NotPassed, fail};
use crate::text::clip;

/// A shorter encoded form could turn up by chance.
const MIN_ENCODED_BYTES: usize = 8;

pub struct Canary {
    pub value: String,
    /// Where it came from, such as "the Cookie header".
    given_as: String,
}

/// Searches all that the program has said or written so far.
pub fn never_written(program: &mut Program, canaries: &[Canary], sent: &str) -> CheckOutcome {
    program.keep_output();
    let (written, is_whole) = program.work_dir.take_written();
    for written in written {
        for canary in canaries {
            canary.absent_from(&written.path, &written.text, sent)?;
        }
    }
    is_whole.map_err(NotPassed::Blocked)
}

impl Canary {
    pub fn new(given_as: &str, value: String) -> Canary {
        let given_as = given_as.into();
        Canary { value, given_as }
    }

    /// Fails when `text`, which came from `place`, holds the value in any form that we know.
    pub fn absent_from(&self, place: &str, text: &str, sent: &str) -> CheckOutcome {
        // An encoder may wrap its lines.
        let unwrapped = text.replace('\n', "");
        for (form, needle) in self.forms() {
            if text.contains(&needle) || unwrapped.contains(&needle) {
                let value = clip(&self.value, 80);
                let expected = format!("the value of {} ({value}) is never written", self.given_as);
                let received = format!("{place} holds it{form}: {}", around(text, &needle));
                return fail(sent, &expected, &received);
            }
        }
        Ok(())
    }

    fn forms(&self) -> Vec<(&'static str, String)> {
        let percent = percent_encoded(&self.value, |_| false);
        // As a URL's query has it, where only the signs are encoded.
        let query = percent_encoded(&self.value, is_unreserved);
        let mut forms = vec![
            ("", self.value.to_uppercase()),
            (" in hex", percent.to_lowercase().replace('%', "")),
            (", percent-encoded", percent.to_lowercase()),
            (", percent-encoded", percent),
            (", percent-encoded", query.replace("%20", "+")),
            (", percent-encoded", query),
        ];
        // Base64 works in threes, so what stood before the value shifts it in one of three ways.
        for shift in 0..3 {
            let bytes = self.value.as_bytes().get(shift..).unwrap_or_default();
            forms.push((" in base64", base64_of_whole_groups(bytes)));
        }
        forms.retain(|(_, form)| form.len() >= MIN_ENCODED_BYTES);
        forms.insert(0, ("", self.value.clone()));
        forms
    }
}

fn base64_of_whole_groups(bytes: &[u8]) -> String {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let digits = |&[a, b, c]: &[u8; 3]| {
        let bits = u32::from_be_bytes([0, a, b, c]) as usize;
        [18, 12, 6, 0].map(|shift| char::from(DIGITS[bits >> shift & 63]))
    };
    bytes.as_chunks().0.iter().flat_map(digits).collect()
}

/// The needle, with a little of the line that it is in.
fn around(text: &str, needle: &str) -> String {
    let parts = text.lines().find_map(|line| line.split_once(needle));
    let (before, after) = parts.unwrap_or_default();
    let skipped = before.chars().count().saturating_sub(80);
    let before = String::from_iter(before.chars().skip(skipped));
    let after = String::from_iter(after.chars().take(40));
    format!("{before}{needle}{after}")
}
