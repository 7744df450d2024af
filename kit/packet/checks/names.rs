//! The names that `${name}` may use. Settings are put in at once, and values when a check runs.

use crate::packet::field::{Field, Keys, Problem, unknown};
use crate::packet::rubric;
use crate::packet::yaml::{Entry, Item, Yaml};
use crate::probes::values::{ASKED, BUILT_IN_NAMES, ESCAPE, NUMBER, Piece, lone_name, pieces};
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
            check_name(field, &taken)?;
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
        let check = |check| {
            self.map(check, &[], |key| match key.name {
                "steps" => self.steps(key),
                _ => self.value(key, &[]),
            })
        };
        let mut entries = Vec::new();
        for &field in file.fields.iter().filter(|field| field.name != "settings") {
            let value = match field.name {
                "checks" => self.map(field, &[], check)?,
                _ => self.value(field, &[])?,
            };
            let (key, line) = (field.name.into(), field.line);
            entries.push(Entry { key, value, line });
        }
        Ok(Yaml::Map(entries))
    }

    /// A step may use the names that earlier ones have saved.
    fn steps(&self, steps: Field) -> Result<Yaml, Problem> {
        let mut saved = Vec::new();
        self.list(steps, &[], |item| {
            let filled = self.map(item, &saved, |step| self.step(step, &saved))?;
            let entries = item.entries().unwrap_or_default();
            for save in entries.into_iter().filter(|step| step.name == "save") {
                for name in save.entries()? {
                    check_name(name, &self.taken())?;
                    saved.push(name.name);
                }
            }
            Ok(filled)
        })
    }

    /// Two names of ours hold in one place each.
    fn step(&self, step: Field, saved: &[&str]) -> Result<Yaml, Problem> {
        let with = |name| [saved, &[name]].concat();
        let has_times = step
            .entries()
            .is_ok_and(|keys| keys.iter().any(|key| key.name == "times"));
        let entry = |entry| {
            self.map(entry, saved, |key| match key.name {
                "text" => self.value(key, &with(ASKED)),
                _ => self.value(key, saved),
            })
        };
        match step.name {
            "send" if has_times => self.value(step, &with(NUMBER)),
            "endpoint" => self.list(step, saved, entry),
            _ => self.value(step, saved),
        }
    }

    fn taken(&self) -> Vec<&str> {
        let settings = self.settings.iter().map(|setting| &setting.key);
        settings.chain(&self.values).map(String::as_str).collect()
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

    /// `also` has the names that hold here, beside the packet's own.
    fn value(&self, field: Field, also: &[&str]) -> Result<Yaml, Problem> {
        match field.value {
            Yaml::Text(text) => match lone_name(text).and_then(|name| self.setting(name)) {
                Some(Entry {
                    value: typed @ (Yaml::Number(_) | Yaml::Bool(_)),
                    ..
                }) => Ok(typed.clone()),
                _ => self.text(field, text, also).map(Yaml::Text),
            },
            Yaml::List(_) => self.list(field, also, |item| self.value(item, also)),
            Yaml::Map(_) => self.map(field, also, |entry| self.value(entry, also)),
            other => Ok(other.clone()),
        }
    }

    /// `fill` on each item, if it is a list.
    fn list<'a>(
        &self,
        field: Field<'a>,
        also: &[&str],
        mut fill: impl FnMut(Field<'a>) -> Result<Yaml, Problem>,
    ) -> Result<Yaml, Problem> {
        if !matches!(field.value, Yaml::List(_)) {
            return self.value(field, also);
        }
        let mut items = Vec::new();
        for item in field.items()? {
            let (value, line) = (fill(item)?, item.line);
            items.push(Item { value, line });
        }
        Ok(Yaml::List(items))
    }

    /// `fill` on each value, if it is a map.
    fn map<'a>(
        &self,
        field: Field<'a>,
        also: &[&str],
        fill: impl Fn(Field<'a>) -> Result<Yaml, Problem>,
    ) -> Result<Yaml, Problem> {
        if !matches!(field.value, Yaml::Map(_)) {
            return self.value(field, also);
        }
        let mut entries = Vec::new();
        for entry in field.entries()? {
            let (key, line) = (self.text(entry, entry.name, also)?, entry.line);
            entries.push(Entry {
                key,
                value: fill(entry)?,
                line,
            });
        }
        Ok(Yaml::Map(entries))
    }

    fn setting(&self, name: &str) -> Option<&Entry> {
        self.settings.iter().find(|setting| setting.key == name)
    }

    fn text(&self, field: Field, template: &str, also: &[&str]) -> Result<String, Problem> {
        let mut text = String::new();
        for piece in pieces(template) {
            match piece {
                Piece::Literal(literal) => text += literal,
                Piece::Escape => text += ESCAPE,
                Piece::Name(name) => text += &self.stand_in(field, name, also)?,
            }
        }
        Ok(text)
    }

    fn stand_in(&self, field: Field, name: &str, also: &[&str]) -> Result<String, Problem> {
        let written = format!("${{{name}}}");
        if self.values.iter().any(|value| value == name) {
            return Ok(written);
        }
        let Some(setting) = self.setting(name) else {
            let cause = match name {
                _ if also.contains(&name) => return Ok(written),
                NUMBER => "holds only in a send with times".into(),
                ASKED => "holds only in the text of an endpoint's entry".into(),
                _ => unknown(
                    name,
                    "setting, value or name that an earlier step saved",
                    &[&self.taken(), also].concat(),
                ),
            };
            return Err(field.wrong_about(&written, cause));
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

fn check_name(field: Field, taken: &[&str]) -> Result<(), Problem> {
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
    Ok(())
}
