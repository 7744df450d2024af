//! The YAML that people write in a rubric: mappings, lists, scalars and comments.
//!
//! What it accepts, it reads as PyYAML does. Anchors, tags, complex keys, further documents and
//! scalars whose type is in doubt are refused, by line and cause.

use super::scalar;

/// A rubric is two levels deep. The limit keeps a wrong file from using up the stack.
const MAX_DEPTH: usize = 16;

#[derive(Debug, PartialEq)]
pub enum Yaml {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Yaml>),
    Map(Vec<Entry>),
}

#[derive(Debug, PartialEq)]
pub struct Entry {
    pub key: String,
    pub value: Yaml,
    pub line: usize,
}

/// `text` has `\n` for line ends and no BOM.
pub fn parse(text: &str) -> Result<Vec<Entry>, String> {
    let (start, end) = document(text)?;
    let mut reader = Reader {
        text: &text[..end],
        at: start,
        depth: 0,
    };
    reader
        .whole()
        .map_err(|cause| format!("line {}: {cause}", reader.line()))
}

/// The bytes between an optional `---` and an optional `...`.
fn document(text: &str) -> Result<(usize, usize), String> {
    let (mut start, mut end, mut at, mut begun) = (0, None, 0, false);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let refuse = |cause| Err(format!("line {number}: {cause}"));
        let is_odd = |c: char| {
            matches!(
                c,
                '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
            )
        };
        if line.contains(|c: char| is_odd(c) || (c.is_control() && c != '\n' && c != '\t')) {
            return refuse("remove the control character");
        }
        let marker = ["---", "..."]
            .into_iter()
            .find(|marker| line.starts_with(marker));
        let rest = line[marker.map_or(0, str::len)..].trim_start_matches(' ');
        let is_blank = matches!(rest, "" | "\n")
            || (rest.starts_with('#') && !line.starts_with("---#") && !line.starts_with("...#"));
        match (marker, is_blank) {
            (None, true) => {}
            (Some(_), false) => return refuse("put --- or ... on a line of its own"),
            (Some("---"), _) if !begun => (start, begun) = (at + line.len(), true),
            (Some("..."), _) if end.is_none() => (end, begun) = (Some(at), true),
            (None, false) if end.is_none() => begun = true,
            _ => return refuse("a rubric is one document, and a second starts here"),
        }
        at += line.len();
    }
    Ok((start, end.unwrap_or(at)))
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn whole(&mut self) -> Result<Vec<Entry>, String> {
        self.skip_blank()?;
        let Yaml::Map(entries) = self.block(None)? else {
            return Err("expected lines of the form key: value".into());
        };
        if !self.rest().is_empty() {
            return Err("the indentation matches no line above".into());
        }
        Ok(entries)
    }

    /// A value that starts a line. Like every block reader, it stops at the next line's content.
    fn block(&mut self, parent: Option<usize>) -> Result<Yaml, String> {
        if self.at_dash() {
            return self.list();
        }
        let start = self.at;
        let is_mapping = self.scalar(false).is_ok() && self.at_colon();
        self.at = start;
        if is_mapping {
            self.mapping()
        } else {
            self.inline(parent.unwrap_or(0))
        }
    }

    fn mapping(&mut self) -> Result<Yaml, String> {
        let (indent, mut entries) = (self.column(), Vec::new());
        while self.continues(indent)? {
            let (key, line) = self.key(&entries, false)?;
            entries.push(Entry {
                key,
                value: self.value(indent, true)?,
                line,
            });
        }
        Ok(Yaml::Map(entries))
    }

    fn list(&mut self) -> Result<Yaml, String> {
        let (indent, mut items) = (self.column(), Vec::new());
        while self.continues(indent)? && self.at_dash() {
            self.at += 1;
            items.push(self.value(indent, false)?);
        }
        Ok(Yaml::List(items))
    }

    fn continues(&self, indent: usize) -> Result<bool, String> {
        if !self.rest().is_empty() && self.column() > indent {
            return Err("this line is indented too far; for long text, use key: |".into());
        }
        Ok(!self.rest().is_empty() && self.column() == indent)
    }

    fn key(&mut self, earlier: &[Entry], in_flow: bool) -> Result<(String, usize), String> {
        let (start, line) = (self.at, self.line());
        let key = self.scalar(in_flow)?;
        if !(self.at_colon() || (in_flow && self.rest().starts_with(':'))) {
            return Err("expected key: value, with a space after the colon".into());
        }
        if self.line() != line || self.at - start > 200 {
            return Err("a key is one line of at most 200 bytes".into());
        }
        self.at += 1;
        match key {
            Yaml::Text(key) if earlier.iter().any(|entry| entry.key == key) => {
                Err(format!("{key} is given twice"))
            }
            Yaml::Text(key) => Ok((key, line)),
            _ => Err("YAML does not read this key as a name: quote it".into()),
        }
    }

    /// What follows `key:` or `-`. A mapping's list may stand at the mapping's own indent.
    fn value(&mut self, indent: usize, in_mapping: bool) -> Result<Yaml, String> {
        let start = self.at;
        self.skip_blank()?;
        if self.rest().is_empty() {
            Ok(Yaml::Null)
        } else if !self.text[start..self.at].contains('\n') {
            self.inline(indent)
        } else if self.column() > indent
            || (in_mapping && self.column() == indent && self.at_dash())
        {
            self.deeper(|reader| reader.block(Some(indent)))
        } else {
            Ok(Yaml::Null)
        }
    }

    fn inline(&mut self, indent: usize) -> Result<Yaml, String> {
        if self.rest().starts_with(['|', '>']) {
            let text = self.read(|rest| scalar::block(rest, indent))?;
            self.skip_blank()?;
            return Ok(Yaml::Text(text));
        }
        let value = self.flow(false)?;
        let end = self.at;
        self.skip_blank()?;
        if !self.rest().is_empty() && !self.text[end..self.at].contains('\n') {
            return Err("there is more after the value; quote text that holds \": \"".into());
        }
        Ok(value)
    }

    fn flow(&mut self, in_flow: bool) -> Result<Yaml, String> {
        let (mut items, mut entries) = (Vec::new(), Vec::new());
        match self.rest().chars().next() {
            Some('[') => {
                self.bracketed(']', |reader| reader.flow(true).map(|item| items.push(item)))?;
                Ok(Yaml::List(items))
            }
            Some('{') => {
                self.bracketed('}', |reader| {
                    let (key, line) = reader.key(&entries, true)?;
                    reader.skip_blank()?;
                    reader
                        .flow(true)
                        .map(|value| entries.push(Entry { key, value, line }))
                })?;
                Ok(Yaml::Map(entries))
            }
            _ => self.scalar(in_flow),
        }
    }

    fn bracketed(
        &mut self,
        close: char,
        mut item: impl FnMut(&mut Self) -> Result<(), String>,
    ) -> Result<(), String> {
        while !self.rest().starts_with(close) {
            // Over the opening bracket, or a comma.
            self.at += 1;
            self.skip_blank()?;
            if !self.rest().starts_with(close) {
                self.deeper(&mut item)?;
                self.skip_blank()?;
            }
            if !self.rest().starts_with([',', close]) {
                return Err(format!("expected a comma or {close}"));
            }
        }
        self.at += 1;
        Ok(())
    }

    fn scalar(&mut self, in_flow: bool) -> Result<Yaml, String> {
        if self.rest().starts_with(['"', '\'']) {
            return self.read(scalar::quoted).map(Yaml::Text);
        }
        self.read(|rest| scalar::plain(rest, in_flow))
    }

    fn read<T>(&mut self, read: impl Fn(&str) -> Result<(T, usize), String>) -> Result<T, String> {
        let (value, length) = read(self.rest())?;
        self.at += length;
        Ok(value)
    }

    fn deeper<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, String>,
    ) -> Result<T, String> {
        if self.depth == MAX_DEPTH {
            return Err(format!("this is nested more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn skip_blank(&mut self) -> Result<(), String> {
        loop {
            self.at += match self.rest().chars().next() {
                Some(' ' | '\n') => 1,
                Some('#') => self.rest().find('\n').unwrap_or(self.rest().len()),
                Some('\t') => return Err("YAML takes spaces here, not a tab".into()),
                _ => return Ok(()),
            };
        }
    }

    fn at_dash(&self) -> bool {
        self.rest()
            .strip_prefix('-')
            .is_some_and(scalar::starts_blank)
    }

    /// Steps over spaces.
    fn at_colon(&mut self) -> bool {
        self.at = self.text.len() - self.rest().trim_start_matches(' ').len();
        self.rest()
            .strip_prefix(':')
            .is_some_and(scalar::starts_blank)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn column(&self) -> usize {
        self.at
            - self.text[..self.at]
                .rfind('\n')
                .map_or(0, |newline| newline + 1)
    }

    fn line(&self) -> usize {
        self.text[..self.at].matches('\n').count() + 1
    }
}
