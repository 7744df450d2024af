//! YAML's scalars. Each reader takes the rest of the file, and returns a value and its length.

use super::yaml::Yaml;

pub fn starts_blank(text: &str) -> bool {
    text.is_empty() || text.starts_with([' ', '\n', '\t'])
}

pub fn plain(rest: &str, in_flow: bool) -> Result<(Yaml, usize), String> {
    let is_bracket = |c: char| in_flow && ",[]{}".contains(c);
    let ends = |&(at, c): &(usize, char)| match c {
        '\n' | '\t' => true,
        ':' => starts_blank(&rest[at + 1..]) || rest[at + 1..].starts_with(is_bracket),
        ' ' => rest[at + 1..].starts_with('#'),
        _ => is_bracket(c) || (in_flow && c == '?'),
    };
    let end = rest
        .char_indices()
        .find(ends)
        .map_or(rest.len(), |found| found.0);
    let word = rest[..end].trim_end_matches(' ');
    match word.chars().next() {
        None => Err("expected a value".into()),
        Some('&' | '*' | '!') => {
            Err("anchors, aliases and tags are not read: write the value out".into())
        }
        Some(first)
            if "?:,[]{}#|>%@`".contains(first)
                || word.strip_prefix('-').is_some_and(starts_blank) =>
        {
            Err(format!("text cannot start with {first} here: quote it"))
        }
        _ => Ok((resolve(word)?, word.len())),
    }
}

/// YAML 1.1 reads `010`, `1:30` and `2027-01-05` as other things than most people would.
fn resolve(word: &str) -> Result<Yaml, String> {
    let is_digits = |text: &str| {
        (1..16).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
    };
    let unsigned = word.strip_prefix(['-', '+']).unwrap_or(word);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    let is_decimal =
        is_digits(whole) && is_digits(fraction) && (whole == "0" || !whole.starts_with('0'));
    let may_be_number = unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && unsigned
            .chars()
            .all(|c| c.is_ascii_hexdigit() || "xo_:.+- tTZinIN".contains(c));
    Ok(match word {
        "~" | "null" | "Null" | "NULL" => Yaml::Null,
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Yaml::Bool(true),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => {
            Yaml::Bool(false)
        }
        _ if is_decimal => Yaml::Number(word.parse().expect("a decimal number")),
        _ if may_be_number || word == "=" || word == "<<" => {
            return Err(format!(
                "{word} is ambiguous: write a plain decimal number, or quote it"
            ));
        }
        _ => Yaml::Text(word.into()),
    })
}

pub fn quoted(rest: &str) -> Result<(String, usize), String> {
    let (quote, mut left) = rest.split_at(1);
    let mut text = String::new();
    loop {
        if let Some(after) = left.strip_prefix("''").filter(|_| quote == "'") {
            text.push('\'');
            left = after;
        } else if let Some(after) = left.strip_prefix(quote) {
            return Ok((text, rest.len() - after.len()));
        } else if let Some(after) = left.strip_prefix('\\').filter(|_| quote == "\"") {
            left = escape(after, &mut text)?;
        } else if left.starts_with([' ', '\t', '\n']) {
            let (gap, after) = split_gap(left);
            match gap.matches('\n').count() {
                0 => text += gap,
                1 => text.push(' '),
                breaks => text += &"\n".repeat(breaks - 1),
            }
            left = after;
        } else {
            let next = left.chars().next().ok_or("this quote is never closed")?;
            text.push(next);
            left = &left[next.len_utf8()..];
        }
    }
}

fn split_gap(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.trim_start_matches([' ', '\t', '\n']).len())
}

/// Adds the character that follows a backslash, and returns what comes after it.
fn escape<'a>(rest: &'a str, text: &mut String) -> Result<&'a str, String> {
    let unknown = "a backslash starts no escape that is read here: use single quotes";
    let code_point = |digits: usize| {
        let hex = rest.get(1..=digits).filter(|hex| !hex.starts_with('+'))?;
        Some((
            char::from_u32(u32::from_str_radix(hex, 16).ok()?)?,
            1 + digits,
        ))
    };
    let (character, length) = match rest.chars().next() {
        Some('\n') => {
            let (gap, after) = split_gap(rest);
            *text += &"\n".repeat(gap.matches('\n').count() - 1);
            return Ok(after);
        }
        Some(same @ ('"' | '\\' | '/' | ' ')) => (same, 1),
        Some('n') => ('\n', 1),
        Some('t') => ('\t', 1),
        Some('r') => ('\r', 1),
        Some('x') => code_point(2).ok_or(unknown)?,
        Some('u') => code_point(4).ok_or(unknown)?,
        Some('U') => code_point(8).ok_or(unknown)?,
        _ => return Err(unknown.into()),
    };
    text.push(character);
    Ok(&rest[length..])
}

/// A `|` or `>` scalar whose key is indented by `parent`.
pub fn block(rest: &str, parent: usize) -> Result<(String, usize), String> {
    let header = rest.split_inclusive('\n').next().unwrap_or_default();
    let style = header
        .split(" #")
        .next()
        .unwrap_or_default()
        .trim_end_matches([' ', '\n']);
    if !matches!(&style[1..], "" | "-" | "+") {
        return Err("after | or >, start the text on the next line".into());
    }
    let lines = rest[header.len()..].split_inclusive('\n');
    let spaces = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let is_blank = |line: &str| matches!(&line[spaces(line)..], "" | "\n");
    let through_first_text = lines.clone().take_while(|line| is_blank(line)).count() + 1;
    let indent = lines
        .clone()
        .take(through_first_text)
        .map(spaces)
        .fold(parent + 1, usize::max);
    let lines: Vec<&str> = lines
        .take_while(|line| is_blank(line) || spaces(line) >= indent)
        .collect();
    let kept: String = lines
        .iter()
        .map(|line| &line[spaces(line).min(indent)..])
        .collect();
    let body = kept.trim_end_matches('\n');
    let breaks = match &style[1..] {
        "+" => &kept[body.len()..],
        "" if !body.is_empty() && kept.ends_with('\n') => "\n",
        _ => "",
    };
    let body = if style.starts_with('>') {
        folded(body)
    } else {
        body.into()
    };
    Ok((body + breaks, header.len() + lines.concat().len()))
}

/// Joins neighbouring lines with a space, except around a line that is indented further.
fn folded(body: &str) -> String {
    let (mut text, mut breaks, mut after_prose) = (String::new(), 0, false);
    for line in body.split('\n') {
        if !line.is_empty() {
            let is_prose = !starts_blank(line);
            text += &match (after_prose && is_prose, breaks) {
                (true, 1) => " ".into(),
                (true, _) => "\n".repeat(breaks - 1),
                (false, _) => "\n".repeat(breaks),
            };
            text += line;
            (breaks, after_prose) = (0, is_prose);
        }
        breaks += 1;
    }
    text
}
