//! What senders put into JSON and `serde_json` refuses: a BOM, and half a surrogate pair.

/// Drops the BOM, and turns each unpaired surrogate escape into U+FFFD.
pub fn mend(text: &str) -> String {
    let mut rest = text.trim_start_matches('\u{feff}');
    let mut mended = String::with_capacity(rest.len());
    while let Some(backslash) = rest.find('\\') {
        mended.push_str(&rest[..backslash]);
        rest = &rest[backslash..];
        let (length, replacement) = match (code_unit(rest, 0), code_unit(rest, 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, None),
            (Some(0xD800..=0xDFFF), _) => (6, Some("\u{fffd}")),
            // The second half of an escaped backslash starts no escape.
            _ if rest.starts_with(r"\\") => (2, None),
            _ => (1, None),
        };
        mended.push_str(replacement.unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    mended + rest
}

/// The value of the `\uXXXX` at byte `at`, if one stands there.
fn code_unit(text: &str, at: usize) -> Option<u16> {
    u16::from_str_radix(text.get(at..at + 6)?.strip_prefix(r"\u")?, 16).ok()
}
