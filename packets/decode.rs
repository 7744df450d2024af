//! Text files as people save them. The kit, bound-client and scorecard all include this file.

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

/// Reads and decodes a file. The error names it.
pub fn read(path: &std::path::Path, limit_mib: u64) -> Result<String, String> {
    use std::io::Read;
    let (limit, mut bytes) = (limit_mib << 20, Vec::new());
    match std::fs::File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)) {
        Ok(length) if length as u64 <= limit => Ok(decode(&bytes)),
        Ok(_) => Err(format!(
            "{} is over the limit of {limit_mib} MiB",
            path.display()
        )),
        Err(cause) => Err(format!("cannot read {}: {cause}", path.display())),
    }
}
