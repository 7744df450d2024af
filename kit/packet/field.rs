//! A value in a YAML file, read as the type that its key calls for. Every refusal names the line.

use super::yaml::{Entry, Yaml};
use crate::text::{is_in_a_word, near_miss};
use std::{fmt, time::Duration};

/// A check has five minutes in all.
const MAX_WAIT_MS: u64 = 60_000;
const MAX_PROBLEMS: usize = 20;

#[derive(Clone, Copy)]
pub struct Field<'a> {
    /// Its key, or that of the list which it is in.
    pub name: &'a str,
    pub value: &'a Yaml,
    pub line: usize,
}

/// A map whose keys are all known.
pub struct Keys<'a> {
    owner: Field<'a>,
    pub fields: Vec<Field<'a>>,
}

/// Reads as "line 7: cap must be a number".
#[derive(Debug)]
pub struct Problem {
    /// The line and the subject, or nothing when the cause says it all.
    place: String,
    pub cause: String,
    /// Found in later checks of the same file, and told on lines of their own.
    others: Vec<Problem>,
}

impl<'a> Field<'a> {
    pub fn of(entry: &'a Entry) -> Field<'a> {
        Field {
            name: &entry.key,
            value: &entry.value,
            line: entry.line,
        }
    }

    pub fn to_entry(self) -> Entry {
        Entry {
            key: self.name.into(),
            value: self.value.clone(),
            line: self.line,
        }
    }

    /// A whole file, which has no line of its own.
    pub fn file(value: &'a Yaml) -> Field<'a> {
        Field {
            name: "the file",
            value,
            line: 0,
        }
    }

    pub fn wrong(self, cause: impl Into<String>) -> Problem {
        self.wrong_about(self.name, cause)
    }

    pub fn wrong_about(self, subject: &str, cause: impl Into<String>) -> Problem {
        let place = match self.line {
            0 => format!("{subject} "),
            line => format!("line {line}: {subject} "),
        };
        Problem {
            place,
            cause: cause.into(),
            others: Vec::new(),
        }
    }

    /// A number is taken as it would be written.
    pub fn text(self) -> Result<String, Problem> {
        match self.value {
            Yaml::Text(text) => Ok(text.clone()),
            Yaml::Number(number) => Ok(number.to_string()),
            Yaml::Bool(_) => {
                Err(self.wrong("must be text, and YAML reads this word as true or false: quote it"))
            }
            _ => Err(self.wrong("must be text")),
        }
    }

    pub fn text_or_null(self) -> Result<Option<String>, Problem> {
        match self.value {
            Yaml::Null => Ok(None),
            _ => self.text().map(Some),
        }
    }

    pub fn filled_text(self) -> Result<String, Problem> {
        match self.text_or_null()? {
            Some(text) if !text.trim().is_empty() => Ok(text),
            _ => Err(self.wrong("must not be empty")),
        }
    }

    /// Text for which `fits` holds. `shape` says in words what that takes.
    pub fn shaped(self, shape: &str, fits: fn(&str) -> bool) -> Result<String, Problem> {
        match self.text() {
            Ok(text) if fits(&text) => Ok(text),
            _ => Err(self.wrong(format!("must be {shape}"))),
        }
    }

    /// An editor may have quoted it.
    pub fn number(self) -> Option<f64> {
        match self.value {
            Yaml::Number(number) => Some(*number),
            Yaml::Text(text) => text.parse().ok().filter(|number: &f64| number.is_finite()),
            _ => None,
        }
    }

    pub fn whole_number(self, least: u64, most: u64) -> Result<u64, Problem> {
        match self.number() {
            Some(number)
                if number.fract() == 0.0 && (least as f64..=most as f64).contains(&number) =>
            {
                Ok(number as u64)
            }
            _ => Err(self.wrong(format!("must be a whole number from {least} to {most}"))),
        }
    }

    pub fn milliseconds(self) -> Result<Duration, Problem> {
        self.whole_number(1, MAX_WAIT_MS).map(Duration::from_millis)
    }

    pub fn flag(self) -> Result<bool, Problem> {
        match self.value {
            Yaml::Bool(flag) => Ok(*flag),
            _ => Err(self.wrong("must be true or false")),
        }
    }

    /// One of `choices`.
    pub fn choice(self, choices: &[&'static str]) -> Result<&'static str, Problem> {
        let word = self.text()?;
        let found = choices.iter().find(|choice| **choice == word);
        found.copied().ok_or_else(|| {
            self.wrong_about(
                &word,
                unknown(&word, &format!("choice for {}", self.name), choices),
            )
        })
    }

    /// A list's items. A lone word stands for a list of one.
    pub fn items(self) -> Result<Vec<Field<'a>>, Problem> {
        match self.value {
            Yaml::List(items) => Ok(Vec::from_iter(items.iter().map(|item| Field {
                name: self.name,
                value: &item.value,
                line: item.line,
            }))),
            Yaml::Null => Ok(Vec::new()),
            Yaml::Map(_) => {
                Err(self.wrong("must be a list: put it in [ ], or start each item with a dash"))
            }
            _ => Ok(vec![self]),
        }
    }

    /// A map's fields, whatever their keys.
    pub fn entries(self) -> Result<Vec<Field<'a>>, Problem> {
        match self.value {
            Yaml::Map(entries) => Ok(entries.iter().map(Field::of).collect()),
            Yaml::Null => Ok(Vec::new()),
            _ => Err(self.wrong("must hold lines of the form name: value")),
        }
    }

    /// `kind` is what a key is called here, such as "key of a check".
    pub fn keys(self, kind: &str, known: &[&str]) -> Result<Keys<'a>, Problem> {
        let fields = self.entries()?;
        match fields.iter().find(|field| !known.contains(&field.name)) {
            Some(stranger) => Err(stranger.wrong(unknown(stranger.name, kind, known))),
            None => Ok(Keys {
                owner: self,
                fields,
            }),
        }
    }
}

impl<'a> Keys<'a> {
    pub fn get(&self, name: &str) -> Option<Field<'a>> {
        self.fields.iter().find(|field| field.name == name).copied()
    }

    pub fn need(&self, name: &str) -> Result<Field<'a>, Problem> {
        self.get(name).ok_or_else(|| match self.owner.line {
            0 => self.owner.wrong_about(name, "is missing"),
            _ => self.owner.wrong(format!("needs the key {name}")),
        })
    }

    /// The field through `read`, if it is there.
    pub fn read<T>(
        &self,
        name: &str,
        read: impl FnOnce(Field<'a>) -> Result<T, Problem>,
    ) -> Result<Option<T>, Problem> {
        self.get(name).map(read).transpose()
    }

    /// Refuses any of these keys, for the reason given.
    pub fn forbid(&self, names: &[&str], cause: &str) -> Result<(), Problem> {
        match names.iter().find_map(|name| self.get(name)) {
            Some(field) => Err(field.wrong(cause)),
            None => Ok(()),
        }
    }
}

/// As words that follow `name`.
pub fn unknown(name: &str, kind: &str, known: &[&str]) -> String {
    match near_miss(name, known) {
        Some(near) => format!("is no {kind}; did you mean {near}?"),
        None if known.is_empty() => format!("is no {kind}; there is none"),
        None => format!("is no {kind}; there are: {}", known.join(", ")),
    }
}

/// Fit for a table's heading, a mark on the command line and a folder's name.
pub fn check_id(field: Field, id: &str) -> Result<(), Problem> {
    let is_plain = |c: char| is_in_a_word(c) || "_-. ".contains(c);
    if id.is_empty() || id.chars().count() > 100 || !id.chars().all(is_plain) {
        return Err(field.wrong_about(
            id,
            "may hold only letters, digits, spaces and _-., and 100 at most",
        ));
    }
    Ok(())
}

impl Problem {
    /// Every value, or the first problems, so that one reading shows an author all that is to do.
    pub fn gather<T>(results: impl Iterator<Item = Result<T, Problem>>) -> Result<Vec<T>, Problem> {
        let (mut values, mut problems) = (Vec::new(), Vec::new());
        for result in results {
            match result {
                Ok(value) => values.push(value),
                Err(problem) => problems.push(problem),
            }
        }
        let mut problems = problems.into_iter().take(MAX_PROBLEMS);
        match problems.next() {
            None => Ok(values),
            Some(first) => Err(Problem {
                others: problems.collect(),
                ..first
            }),
        }
    }
}

impl From<String> for Problem {
    fn from(cause: String) -> Problem {
        Problem {
            place: String::new(),
            cause,
            others: Vec::new(),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", self.place, self.cause)?;
        self.others
            .iter()
            .try_for_each(|other| write!(out, "\n  and {other}"))
    }
}
