//! The names that `${name}` may use. Settings are put in at once, and values when a check runs.

use crate::packet::field::{Field, Keys, Problem, unknown};
use crate::packet::rubric;
use crate::packet::yaml::{Entry, Item, Yaml};
use crate::probes::values::{BUILT_IN_NAMES, ESCAPE, Piece, pieces};
use std::cell::Cell;

/// A setting may be used many times, and must not be able to fill our memory that way.
const MAX_ADDED_BYTES: usize = 4 << 20;

pub struct Names {
    settings: Vec<Entry>,
    values: Vec<String>,
    added_bytes: Cell<usize>,
}

impl Names {
    pub fn declared_in(file: &Keys, overrides: &[Entry]) -> Result<Names, Problem> {
        let mut settings = file.read("settings", rubric::settings)?.unwrap_or_default();
        let mut taken = Vec::from(BUILT_IN_NAMES);
        let values = file.read("values", Field::entries)?.unwrap_or_default();
        for field in settings.iter().map(Field::of).chain(values.iter().copied()) {
            if !field
                .name
                .chars()
                .all(|c| crate::text::is_in_a_word(c) || "_-".contains(c))
            {
                return Err(field.wrong("may hold only letters, digits, _ and -"));
            }
            if taken.contains(&field.name) {
                return Err(field.wrong("is a name that is already taken"));
            }
            taken.push(field.name);
        }
        let values = values.iter().map(|field| field.name).chain(BUILT_IN_NAMES);
        let values = values.map(String::from).collect();
        for setting in &mut settings {
            if let Some(other) = overrides.iter().find(|other| other.key == setting.key) {
                setting.value = other.value.clone();
            }
        }
        let names = Names {
            settings,
            values,
            added_bytes: Cell::new(0),
        };
        for setting in &names.settings {
            names.check_setting(Field::of(setting))?;
        }
        Ok(names)
    }

    pub fn into_settings(self) -> Vec<Entry> {
        self.settings
    }

    /// The file without `settings`, and with each of them put in its places.
    pub fn with_settings(&self, file: &Keys) -> Result<Yaml, Problem> {
        let others = file.fields.iter().filter(|field| field.name != "settings");
        others
            .map(|field| self.entry(*field))
            .collect::<Result<_, _>>()
            .map(Yaml::Map)
    }

    /// A setting is a constant, which may use a value and no other setting.
    fn check_setting(&self, setting: Field) -> Result<(), Problem> {
        let text = match setting.value {
            Yaml::Text(text) => text,
            Yaml::Number(_) | Yaml::Bool(_) => return Ok(()),
            _ => return Err(setting.wrong("must be text, a number, true or false")),
        };
        for piece in pieces(text) {
            if let Piece::Name(name) = piece
                && !self.values.iter().any(|value| value == name)
            {
                return Err(setting.wrong(format!(
                    "uses ${{{name}}}, but a setting may use only values"
                )));
            }
        }
        Ok(())
    }

    fn entry(&self, field: Field) -> Result<Entry, Problem> {
        Ok(Entry {
            key: self.text(field, field.name)?,
            value: self.value(field)?,
            line: field.line,
        })
    }

    fn value(&self, field: Field) -> Result<Yaml, Problem> {
        match field.value {
            Yaml::Text(text) => match self.lone_setting(text) {
                Some(typed @ (Yaml::Number(_) | Yaml::Bool(_))) => Ok(typed.clone()),
                _ => self.text(field, text).map(Yaml::Text),
            },
            Yaml::List(_) => {
                let item = |item: Field| {
                    Ok(Item {
                        value: self.value(item)?,
                        line: item.line,
                    })
                };
                field
                    .items()?
                    .into_iter()
                    .map(item)
                    .collect::<Result<_, _>>()
                    .map(Yaml::List)
            }
            Yaml::Map(_) => {
                let entries = field.entries()?.into_iter().map(|entry| self.entry(entry));
                entries.collect::<Result<_, _>>().map(Yaml::Map)
            }
            other => Ok(other.clone()),
        }
    }

    /// The setting, if `text` is only its name.
    fn lone_setting(&self, text: &str) -> Option<&Yaml> {
        let name = text.strip_prefix("${")?.strip_suffix('}')?;
        self.setting(name).map(|setting| &setting.value)
    }

    fn setting(&self, name: &str) -> Option<&Entry> {
        self.settings.iter().find(|setting| setting.key == name)
    }

    fn text(&self, field: Field, template: &str) -> Result<String, Problem> {
        let mut text = String::new();
        for piece in pieces(template) {
            match piece {
                Piece::Literal(literal) => text += literal,
                Piece::Escape => text += ESCAPE,
                Piece::Name(name) => text += &self.stand_in(field, name)?,
            }
        }
        Ok(text)
    }

    fn stand_in(&self, field: Field, name: &str) -> Result<String, Problem> {
        let written = format!("${{{name}}}");
        if self.values.iter().any(|value| value == name) {
            return Ok(written);
        }
        let Some(setting) = self.setting(name) else {
            let settings = self.settings.iter().map(|setting| &setting.key);
            let known = Vec::from_iter(settings.chain(&self.values).map(String::as_str));
            return Err(field.wrong_about(&written, unknown(name, "setting or value", &known)));
        };
        let text = match &setting.value {
            Yaml::Text(text) => text.clone(),
            other => other.to_json().to_string(),
        };
        self.added_bytes.set(self.added_bytes.get() + text.len());
        if self.added_bytes.get() > MAX_ADDED_BYTES {
            return Err(field.wrong_about(&written, "makes the checks grow by over 4 MiB"));
        }
        Ok(text)
    }
}
