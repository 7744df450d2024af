//! Text files as people save them. The samples that read a file include this one too.

use std::{fs::File, io::Read, path::Path};

/// UTF-8 or, by its BOM, UTF-16, with every kind of line end turned into `\n`.
/// What is neither becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    };
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Reads and decodes a file of at most `limit_mib`. The error names it.
pub fn read_text(path: &Path, limit_mib: u64) -> Result<String, String> {
    let name = path.display();
    let unreadable = |cause| format!("cannot read {name}: {cause}");
    let file = File::open(path).map_err(unreadable)?;
    let limit = limit_mib << 20;
    let mut bytes = Vec::new();
    file.take(limit + 1)
        .read_to_end(&mut bytes)
        .map_err(unreadable)?;
    if bytes.len() as u64 > limit {
        return Err(format!("{name} is over the limit of {limit_mib} MiB"));
    }
    Ok(decode(&bytes))
}
