//! A binary file's content: one hunk that makes the change, and one that undoes it.
//!
//! A hunk is `literal SIZE` or `delta SIZE`, lines of base 85, and a blank line. The shape of each
//! line is checked. The data is compressed, and is not unpacked.

pub const START: &str = "GIT binary patch";
/// What git puts on each line of data but the last, which may hold less.
const FULL_LINE_BYTES: usize = 52;
const DAMAGED: &str = "a binary patch is cut off or damaged";

/// How many lines the content at the start of `lines` takes, `START` included.
pub fn length(lines: &[&str]) -> Result<usize, &'static str> {
    let is_blank = |line: usize| matches!(lines.get(line), Some(&("\n" | "\r\n")));
    let forward_end = 1 + hunk_length(&lines[1..])?;
    if !is_blank(forward_end) {
        return Err(DAMAGED);
    }
    let end = forward_end + 1 + hunk_length(&lines[forward_end + 1..])?;
    if is_blank(end) {
        return Ok(end + 1);
    }
    // A trimmed reply has lost the blank line. Then only a short line shows that the data ended.
    if is_full_line(lines[end - 1]) {
        return Err(DAMAGED);
    }
    Ok(end)
}

/// Refuses the line that git writes in place of the data when it is not given `--binary`.
pub fn refuse_placeholder(line: &str) -> Result<(), &'static str> {
    if line.starts_with("Binary files ") && line.trim_end().ends_with(" differ") {
        return Err("a binary file has no data: the patch must be made with git diff --binary");
    }
    Ok(())
}

pub fn is_full_line(line: &str) -> bool {
    data_bytes(line) == Some(FULL_LINE_BYTES)
}

/// How many lines the hunk at the start of `lines` takes, without its blank line.
fn hunk_length(lines: &[&str]) -> Result<usize, &'static str> {
    let (first, data) = lines.split_first().ok_or(DAMAGED)?;
    match first.trim_end().split_once(' ') {
        Some(("literal" | "delta", size)) if size.parse::<u64>().is_ok() => {}
        _ => return Err(DAMAGED),
    }
    let mut count = data.iter().take_while(|line| is_full_line(line)).count();
    if data
        .get(count)
        .is_some_and(|line| data_bytes(line).is_some())
    {
        count += 1;
    }
    if count == 0 {
        return Err(DAMAGED);
    }
    Ok(1 + count)
}

/// A line of data is a letter that counts its bytes, and five digits for each four of them.
fn data_bytes(line: &str) -> Option<usize> {
    let line = line.lines().next()?;
    let (&letter, digits) = line.as_bytes().split_first()?;
    let count = usize::from(match letter {
        b'A'..=b'Z' => letter - b'A' + 1,
        b'a'..=b'z' => letter - b'a' + 27,
        _ => return None,
    });
    let is_digit = |byte: &u8| byte.is_ascii_graphic() && !b"\"',./:[\\]".contains(byte);
    (digits.len() == count.div_ceil(4) * 5 && digits.iter().all(is_digit)).then_some(count)
}
