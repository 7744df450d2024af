//! The patch in a reply, without the prose or the code fences around it.
//!
//! Each file is read to its end as `git apply` reads it, and then copied as bytes, since a text
//! file need not be UTF-8. A reply with a cut-off file or a stray piece of one is refused whole.

use crate::{binary, header, hunk};

/// What a run of lines is.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Prose,
    /// What `git format-patch` writes above a commit's diff.
    MailHead,
    TextFile,
    BinaryFile,
    /// A rename, a copy, a change of mode or an empty file.
    HeaderOnly,
}

pub fn extract(reply: &[u8]) -> Result<Vec<u8>, String> {
    let reply = reply.strip_prefix("\u{feff}".as_bytes()).unwrap_or(reply);
    let text = String::from_utf8_lossy(reply);
    let lines = Vec::from_iter(text.split_inclusive('\n'));
    let raw_lines = Vec::from_iter(reply.split_inclusive(|&byte| byte == b'\n'));

    let mut patch = Vec::new();
    let mut last_part = Part::Prose;
    let mut in_mail = false;
    let mut start = 0;
    while start < lines.len() {
        let (part, length) = read_part(&lines[start..])
            .map_err(|cause| format!("from line {} of the reply, {cause}", start + 1))?;
        // A mail's signature is free text, so only a fence shows where the mail ends.
        let is_fence = lines[start].starts_with("```") || lines[start].starts_with("~~~");
        in_mail = part == Part::MailHead || (in_mail && !is_fence);
        if part != Part::Prose || in_mail {
            // Without a gap, git would take a plain diff for the body of the header above it.
            if last_part == Part::HeaderOnly && hunk::starts_file(&lines[start..]) {
                patch.push(b'\n');
            }
            append(&mut patch, part, &raw_lines[start..start + length]);
            last_part = part;
        }
        start += length;
    }
    if patch.is_empty() {
        return Err("the reply has no diff in it".into());
    }
    Ok(patch)
}

/// The part at the start of `lines`, and how many lines it takes.
fn read_part(lines: &[&str]) -> Result<(Part, usize), &'static str> {
    if starts_diff(lines) {
        return read_file(lines);
    }
    // git writes this date in every mail, as a mark.
    if lines[0].starts_with("From ") && lines[0].contains(" Mon Sep 17 00:00:00 2001") {
        let length = (1..lines.len()).find(|&line| starts_diff(&lines[line..]));
        return Ok((Part::MailHead, length.ok_or("a mail has no diff")?));
    }
    binary::refuse_placeholder(lines[0])?;
    if is_stray(lines) {
        return Err("a piece of a diff is cut off, indented, or apart from its file's headers");
    }
    Ok((Part::Prose, 1))
}

fn starts_diff(lines: &[&str]) -> bool {
    lines[0].starts_with(header::START) || hunk::starts_file(lines)
}

fn read_file(lines: &[&str]) -> Result<(Part, usize), &'static str> {
    let (header, body) = lines.split_at(header::length(lines));
    if hunk::starts_file(body) {
        return Ok((Part::TextFile, header.len() + hunk::file_length(body)?));
    }
    let next = body.first().unwrap_or(&"");
    if next.trim_end() == binary::START {
        return Ok((Part::BinaryFile, header.len() + binary::length(body)?));
    }
    binary::refuse_placeholder(next)?;
    if !header::is_whole_change(header) {
        return Err("a file's headers are cut off, or its content is missing");
    }
    Ok((Part::HeaderOnly, header.len()))
}

/// Whether lines outside any file start with a piece of one, which must not be dropped as prose.
fn is_stray(lines: &[&str]) -> bool {
    let line = lines[0].trim_start_matches([' ', '\t', '>']);
    let next = lines.get(1).unwrap_or(&"");
    let marks = [
        header::START,
        binary::START,
        "--- a/",
        "--- /dev/null",
        "@@",
    ];
    // Only a last line that has lost its line break can be the start of a mark.
    let is_cut = |mark: &&str| !line.is_empty() && mark.starts_with(line);
    // "--- Summary ---" is a heading.
    let names_files = line.starts_with("--- ") && !line.contains(" ---") && next.starts_with("+++");
    marks.iter().any(|mark| line.starts_with(mark))
        || marks.iter().chain(&header::KEYS).any(is_cut)
        || names_files
        || header::states_change(line, next)
        || binary::is_full_line(line)
}

/// Copies a part, and mends the line breaks that a reply can lose or gain on its way.
fn append(patch: &mut Vec<u8>, part: Part, lines: &[&[u8]]) {
    for line in lines {
        patch.extend(line.strip_suffix(b"\n").unwrap_or(line));
        // In these two a CR is never content, and it hides binary data from git.
        if matches!(part, Part::BinaryFile | Part::HeaderOnly) && patch.ends_with(b"\r") {
            patch.pop();
        }
        patch.push(b'\n');
    }
    if part == Part::BinaryFile && !patch.ends_with(b"\n\n") {
        patch.push(b'\n');
    }
}
