//! What is done to a peer's JSON before `serde_json` builds it: a check of its size, and the
//! mending of what senders put in and `serde_json` refuses.

use std::borrow::Cow;

/// A value of two bytes can take a hundred once it is built, so bytes alone bound nothing.
const MAX_VALUES: usize = 10_000;
/// An object takes about 700 bytes, however little it holds.
const MAX_OBJECTS: usize = 2_000;
/// The two limits, for messages.
pub const LIMITS: &str = "10,000 JSON values, of which 2,000 may be objects";

/// Counts without building anything. Each of several documents in a row is counted alone.
pub fn is_within_limits(text: &str) -> bool {
    // Each value takes a byte at least.
    if text.len() <= MAX_OBJECTS {
        return true;
    }
    let mut rest = text.bytes();
    let (mut depth, mut values, mut objects) = (0_usize, 0, 0);
    let mut previous = b' ';
    while let Some(byte) = rest.next() {
        if byte.is_ascii_whitespace() {
            continue;
        }
        if depth == 0 {
            (values, objects) = (1, 0);
        }
        if b"[{,".contains(&previous) && !b"]}".contains(&byte) {
            values += 1;
        }
        if byte == b'{' {
            objects += 1;
        }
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

/// Moves past the closing quote.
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
pub fn mend(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    let mut mended = Cow::Borrowed(text);
    let mut escape_end = 0;
    for (at, _) in text.match_indices('\\') {
        // This backslash is inside the escape before it, as in `\\`, and starts none.
        if at < escape_end {
            continue;
        }
        escape_end = match (code_unit(text, at), code_unit(text, at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at + 12,
            (Some(0xD800..=0xDFFF), _) => {
                mended.to_mut().replace_range(at..at + 6, r"\ufffd");
                at + 6
            }
            _ => at + 2,
        };
    }
    mended
}

/// The value of the `\uXXXX` at byte `at`, if one stands there.
fn code_unit(text: &str, at: usize) -> Option<u16> {
    let digits = text.get(at..at + 6)?.strip_prefix(r"\u")?;
    u16::from_str_radix(digits, 16).ok()
}
