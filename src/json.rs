//! A peer's JSON: a check of its size, and the mending of what senders write and `serde_json` refuses.

use crate::Safe;
use crate::error::{BAD_JSON, Error, TOO_LARGE};

/// A value of two bytes can take a hundred once it is built, so bytes alone bound nothing.
const MAX_VALUES: usize = 10_000;
/// An object takes about 700 bytes, however little it holds.
const MAX_OBJECTS: usize = 2_000;

pub fn parse(text: &str) -> Result<serde_json::Value, Error> {
    if !is_within_limits(text) {
        let advice = "keep the body within 10,000 JSON values, of which 2,000 may be objects";
        return Err(TOO_LARGE.because(advice));
    }
    serde_json::from_str(&mend(text)).map_err(|cause| {
        let message = Safe::from("the body is not JSON at line {}, column {}");
        let (line, column) = (Safe::number(cause.line()), Safe::number(cause.column()));
        BAD_JSON.because(message.fill(line).fill(column))
    })
}

/// Counts without building anything. Each of several documents in a row is counted alone.
pub fn is_within_limits(text: &str) -> bool {
    let (mut depth, mut values, mut objects) = (0_usize, 0, 0);
    let mut previous = b' ';
    let mut rest = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
    while let Some(byte) = rest.next() {
        if depth == 0 {
            (values, objects) = (1, 0);
        }
        let starts_value = b"[{,".contains(&previous) && !b"]}".contains(&byte);
        values += usize::from(starts_value);
        objects += usize::from(byte == b'{');
        if values > MAX_VALUES || objects > MAX_OBJECTS {
            return false;
        }
        match byte {
            b'"' => skip_string(&mut rest),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = byte;
    }
    true
}

fn skip_string(rest: &mut impl Iterator<Item = u8>) {
    while let Some(byte) = rest.next() {
        match byte {
            b'"' => return,
            b'\\' => _ = rest.next(),
            _ => {}
        }
    }
}

/// Drops a BOM, and turns each unpaired surrogate escape into the escape of U+FFFD.
pub fn mend(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}');
    let mut mended = text.to_owned();
    let mut escape_end = 0;
    for (at, _) in text.match_indices('\\') {
        // This backslash is inside the escape before it, as in `\\`, and starts none.
        if at < escape_end {
            continue;
        }
        escape_end = at + 2;
        match (code_unit(text, at), code_unit(text, at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => escape_end = at + 12,
            (Some(0xD800..=0xDFFF), _) => mended.replace_range(at..at + 6, r"\ufffd"),
            _ => {}
        }
    }
    mended
}

/// The value of the `\uXXXX` at byte `at`, if one stands there.
fn code_unit(text: &str, at: usize) -> Option<u16> {
    let digits = text.get(at..at + 6)?.strip_prefix(r"\u")?;
    u16::from_str_radix(digits, 16).ok()
}
