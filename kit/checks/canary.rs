//! A made-up secret, and the search for it in all that a submission wrote.

use super::{Outcome, expect};
use crate::grade::trial::Trial;

pub struct Canary {
    /// Lower-case letters and digits, which no escaping or change of case alters.
    pub value: String,
    /// How it was given, such as "the Cookie header".
    given_as: &'static str,
}

impl Canary {
    pub fn new(trial: &Trial, given_as: &'static str) -> Canary {
        Canary {
            value: format!("canary{}{}", trial.random.hex(), trial.random.word()),
            given_as,
        }
    }

    /// Fails when `text`, which came from `place`, holds the value in any form that we know.
    pub fn absent_from(&self, place: &str, text: &str, sent: &str) -> Outcome {
        // An encoder may wrap its lines.
        let unwrapped = text.replace('\n', "");
        for (form, needle) in self.forms() {
            let line = || {
                text.lines()
                    .find(|line| line.contains(&needle))
                    .unwrap_or(&needle)
            };
            if unwrapped.contains(&needle) {
                let expected = format!(
                    "the value of {} ({}) is never written",
                    self.given_as, self.value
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
        let mut forms = vec![("", self.value.clone()), ("", self.value.to_uppercase())];
        forms.extend([percent.to_uppercase(), percent].map(|text| (", percent-encoded", text)));
        forms.push((
            " in hex",
            bytes.iter().map(|byte| format!("{byte:02x}")).collect(),
        ));
        // Base64 works in threes, so what stood before the value shifts it in one of three ways.
        forms.extend((0..3).map(|shift| (" in base64", base64_of_whole_groups(&bytes[shift..]))));
        forms
    }
}

/// Searches the output and the files of everything that the trial has finished running.
pub fn never_written(trial: &Trial, canaries: &[Canary], sent: &str) -> Outcome {
    for written in trial.written() {
        let (place, text) = written?;
        canaries
            .iter()
            .try_for_each(|canary| canary.absent_from(&place, &text, sent))?;
    }
    Ok(())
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
