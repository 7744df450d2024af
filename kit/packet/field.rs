//! A value in a YAML file, read as the type that its key calls for. Every refusal names the line.

use crate::{json::canonical, text::near_miss};
use serde_json::Value;
use std::time::Duration;

/// A check has five minutes in all.
const MAX_WAIT_MS: u64 = 60_000;

/// An error is as in "line 7: cap must be a number".
pub type Reading<T> = Result<T, String>;
type Reader<T> = fn(&Field) -> Reading<T>;

#[derive(Clone, Debug, PartialEq)]
pub enum Yaml {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Field>),
    Map(Vec<Field>),
}

/// An entry of a map, an item of a list, or a whole file.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Its key, or that of the list which it is in.
    pub name: String,
    /// Of its key or its dash. A whole file has 0.
    pub line: usize,
    pub value: Yaml,
}

impl Field {
    pub fn new(name: &str, line: usize, mut value: Yaml) -> Field {
        let name = name.to_owned();
        if let Yaml::List(items) = &mut value {
            for item in items {
                item.name = name.clone();
            }
        }
        Field { name, line, value }
    }

    pub fn file(entries: Vec<Field>) -> Field {
        Field::new("the file", 0, Yaml::Map(entries))
    }

    /// Its key as a value, to be read as any text is.
    pub fn key(&self) -> Field {
        Field::new(&self.name, self.line, Yaml::Text(self.name.clone()))
    }

    pub fn refuse<T>(&self, cause: &str) -> Reading<T> {
        refuse_at(self.line, &self.name, cause)
    }

    /// A whole number becomes a JSON integer.
    pub fn json(&self) -> Value {
        let pair = |entry: &Field| (entry.name.clone(), entry.json());
        match &self.value {
            Yaml::Null => Value::Null,
            Yaml::Bool(flag) => (*flag).into(),
            Yaml::Number(number) => canonical(&(*number).into()),
            Yaml::Text(text) => text.as_str().into(),
            Yaml::List(items) => items.iter().map(Field::json).collect(),
            Yaml::Map(entries) => entries.iter().map(pair).collect(),
        }
    }

    /// A number is taken as it would be written.
    pub fn text(&self) -> Reading<String> {
        match &self.value {
            Yaml::Text(text) => Ok(text.clone()),
            Yaml::Number(number) => Ok(number.to_string()),
            Yaml::Bool(_) => {
                self.refuse("must be text, and YAML reads this word as true or false: quote it")
            }
            _ => self.refuse("must be text"),
        }
    }

    pub fn text_or_null(&self) -> Reading<Option<String>> {
        match self.value {
            Yaml::Null => Ok(None),
            _ => self.text().map(Some),
        }
    }

    pub fn filled_text(&self) -> Reading<String> {
        match self.text_or_null()? {
            Some(text) if !text.trim().is_empty() => Ok(text),
            _ => self.refuse("must not be empty"),
        }
    }

    /// An editor may have quoted it.
    pub fn number(&self) -> Option<f64> {
        match &self.value {
            Yaml::Number(number) => Some(*number),
            Yaml::Text(text) => text.parse().ok().filter(|number: &f64| number.is_finite()),
            _ => None,
        }
    }

    pub fn whole_number(&self, least: u64, most: u64) -> Reading<u64> {
        let range = least as f64..=most as f64;
        match self.number() {
            Some(number) if number.fract() == 0.0 && range.contains(&number) => Ok(number as u64),
            _ => self.refuse(&format!("must be a whole number from {least} to {most}")),
        }
    }

    pub fn milliseconds(&self) -> Reading<Duration> {
        self.whole_number(1, MAX_WAIT_MS).map(Duration::from_millis)
    }

    pub fn flag(&self) -> Reading<bool> {
        match self.value {
            Yaml::Bool(flag) => Ok(flag),
            _ => self.refuse("must be true or false"),
        }
    }

    /// A text that is one of `known`. `kind` is what those are called, such as "probe".
    pub fn one_of(&self, kind: &str, known: &[&str]) -> Reading<String> {
        let word = self.text()?;
        if !known.contains(&word.as_str()) {
            return refuse_at(self.line, &word, &unknown(&word, kind, known));
        }
        Ok(word)
    }

    pub fn choice(&self, choices: &[&str]) -> Reading<String> {
        self.one_of(&format!("choice for {}", self.name), choices)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Yaml::Map(_))
    }

    /// A list's items. A lone word stands for a list of one.
    pub fn items(&self) -> Reading<&[Field]> {
        match &self.value {
            Yaml::List(items) => Ok(items),
            Yaml::Null => Ok(&[]),
            Yaml::Map(_) => {
                self.refuse("must be a list: put it in [ ], or start each item with a dash")
            }
            _ => Ok(std::slice::from_ref(self)),
        }
    }

    /// Each item, through `read`.
    pub fn list<T>(&self, read: impl Fn(&Field) -> Reading<T>) -> Reading<Vec<T>> {
        self.items()?.iter().map(read).collect()
    }

    /// A map's entries, whatever their keys.
    pub fn entries(&self) -> Reading<&[Field]> {
        match &self.value {
            Yaml::Map(entries) => Ok(entries),
            Yaml::Null => Ok(&[]),
            _ => self.refuse("must hold lines of the form name: value"),
        }
    }

    /// The entries, if each key is `known`. `kind` is what one is called, such as "key of a check".
    pub fn known_entries(&self, kind: &str, known: &[&str]) -> Reading<&[Field]> {
        for entry in self.entries()? {
            entry.key().one_of(kind, known)?;
        }
        self.entries()
    }

    /// Each entry's key through `key`, with its value through `value`.
    pub fn pairs<T>(&self, key: Reader<String>, value: Reader<T>) -> Reading<Vec<(String, T)>> {
        let mut pairs = Vec::new();
        for entry in self.entries()? {
            pairs.push((key(&entry.key())?, value(entry)?));
        }
        Ok(pairs)
    }

    pub fn get(&self, key: &str) -> Option<&Field> {
        self.entries().ok()?.iter().find(|entry| entry.name == key)
    }

    pub fn need(&self, key: &str) -> Reading<&Field> {
        match self.get(key) {
            Some(entry) => Ok(entry),
            None if self.line == 0 => refuse_at(0, key, "is missing"),
            None => self.refuse(&format!("needs the key {key}")),
        }
    }

    /// The entry through `read`, if it is there.
    pub fn optional<T>(&self, key: &str, read: Reader<T>) -> Reading<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// The same for a value that is empty, zero or false if it is not there.
    pub fn or_default<T: Default>(&self, key: &str, read: Reader<T>) -> Reading<T> {
        Ok(self.optional(key, read)?.unwrap_or_default())
    }

    /// The entries of the map under `key`, if it is there.
    pub fn entries_of(&self, key: &str) -> Reading<&[Field]> {
        self.get(key).map_or(Ok(&[]), Field::entries)
    }

    /// Refuses any of these keys, for the reason given.
    pub fn forbid(&self, keys: &[&str], cause: &str) -> Reading<()> {
        match keys.iter().find_map(|key| self.get(key)) {
            Some(entry) => entry.refuse(cause),
            None => Ok(()),
        }
    }
}

/// A `line` of 0 is the whole file.
pub fn refuse_at<T>(line: usize, subject: &str, fault: &str) -> Reading<T> {
    Err(match line {
        0 => format!("{subject} {fault}"),
        _ => format!("line {line}: {subject} {fault}"),
    })
}

/// As words that follow `name`.
pub fn unknown(name: &str, kind: &str, known: &[&str]) -> String {
    match near_miss(name, known) {
        Some(near) => format!("is no {kind}; did you mean {near}?"),
        None if known.is_empty() => format!("is no {kind}; there is none"),
        None => format!("is no {kind}; there are: {}", known.join(", ")),
    }
}
