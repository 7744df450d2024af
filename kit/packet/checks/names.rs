//! The names that `${name}` may use. Settings are put in at once, and values when a check runs.

use crate::packet::field::{Field, Reading, Yaml, refuse_at, unknown};
use crate::probes::values::{ASKED, BUILT_IN_NAMES, NUMBER, lone_name, split_at_name};
use crate::{json::as_text, text::is_in_a_word};

/// A setting may be used many times, and must not be able to fill our memory that way.
const MAX_ADDED_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Names {
    pub settings: Vec<Field>,
    values: Vec<String>,
    /// Those that hold only in the place that is being filled, such as what earlier steps saved.
    local: Vec<String>,
    added_bytes: usize,
}

impl Names {
    /// `overrides` replace the settings of the same name.
    pub fn declared_in(file: &Field, overrides: &[Field]) -> Reading<Names> {
        let mut names = Names::default();
        names.values.extend(BUILT_IN_NAMES.map(String::from));
        for setting in file.entries_of("settings")? {
            let name = names.unused(setting)?;
            let given = overrides.iter().find(|other| other.name == name);
            let value = given.unwrap_or(setting).value.clone();
            names.settings.push(Field::new(&name, setting.line, value));
        }
        for value in file.entries_of("values")? {
            names.values.push(names.unused(value)?);
        }
        for setting in &names.settings {
            names.check_setting(setting)?;
        }
        Ok(names)
    }

    /// Puts each setting in its places, and refuses a name that does not hold where it stands.
    /// `path` is the keys that lead to `field`.
    pub fn fill(&mut self, field: &mut Field, path: &[&str]) -> Reading<()> {
        let outer_names = self.local.len();
        match path {
            ["settings"] => return Ok(()),
            ["checks", _, "steps", "send"] if field.get("times").is_some() => {
                self.local.push(NUMBER.into());
            }
            ["checks", _, "steps", "endpoint", "text"] => self.local.push(ASKED.into()),
            _ => {}
        }
        match &mut field.value {
            Yaml::Text(text) => field.value = self.value(text, field.line)?,
            Yaml::List(items) => {
                for item in items {
                    self.fill(item, path)?;
                    if matches!(path, ["checks", _, "steps"]) {
                        for saved in item.entries_of("save")? {
                            self.local.push(self.unused(saved)?);
                        }
                    }
                }
            }
            Yaml::Map(entries) => {
                for entry in entries {
                    let key = self.text(&entry.name, entry.line)?;
                    self.fill(entry, &[path, &[&key]].concat())?;
                    entry.name = key;
                }
            }
            _ => {}
        }
        self.local.truncate(outer_names);
        Ok(())
    }

    /// The key of `field`, if it can be a new name.
    fn unused(&self, field: &Field) -> Reading<String> {
        let name = &field.name;
        if !name.chars().all(|c| is_in_a_word(c) || "_-".contains(c)) {
            return field.refuse("may hold only letters, digits, _ and -");
        }
        if self.setting(name).is_some() || self.values.contains(name) {
            return field.refuse("is a name that is already taken");
        }
        Ok(name.clone())
    }

    /// A setting is a constant, which may use a value and no other setting.
    fn check_setting(&self, setting: &Field) -> Reading<()> {
        let mut text = match &setting.value {
            Yaml::Text(text) => text.as_str(),
            Yaml::Number(_) | Yaml::Bool(_) => return Ok(()),
            _ => return setting.refuse("must be text, a number, true or false"),
        };
        while let Some((_, name, rest)) = split_at_name(text) {
            if !self.values.contains(&name.into()) {
                let cause = format!("uses ${{{name}}}, but a setting may use only values");
                return setting.refuse(&cause);
            }
            text = rest;
        }
        Ok(())
    }

    fn setting(&self, name: &str) -> Option<&Field> {
        self.settings.iter().find(|setting| setting.name == name)
    }

    /// A text that is only a setting's name keeps the setting's type.
    fn value(&mut self, template: &str, line: usize) -> Reading<Yaml> {
        match lone_name(template).and_then(|name| self.setting(name)) {
            Some(setting) if !matches!(setting.value, Yaml::Text(_)) => Ok(setting.value.clone()),
            _ => self.text(template, line).map(Yaml::Text),
        }
    }

    fn text(&mut self, mut template: &str, line: usize) -> Reading<String> {
        let mut text = String::new();
        while let Some((before, name, rest)) = split_at_name(template) {
            text += before;
            text += &self.stand_in(name, line)?;
            template = rest;
        }
        Ok(text + template)
    }

    fn stand_in(&mut self, name: &str, line: usize) -> Reading<String> {
        let written = format!("${{{name}}}");
        if let Some(setting) = self.setting(name) {
            let text = as_text(&setting.json());
            self.added_bytes += text.len();
            if self.added_bytes > MAX_ADDED_BYTES {
                return refuse_at(line, &written, "makes the checks grow by over 4 MiB");
            }
            return Ok(text);
        }
        let settings = self.settings.iter().map(|setting| &setting.name);
        let known = settings.chain(&self.values).chain(&self.local);
        let known = Vec::from_iter(known.map(String::as_str));
        let kind = "setting, value or name that an earlier step saved";
        let cause = match name {
            _ if known.contains(&name) => return Ok(written),
            NUMBER => "holds only in a send with times",
            ASKED => "holds only in the text of an endpoint's entry",
            _ => &unknown(name, kind, &known),
        };
        refuse_at(line, &written, cause)
    }
}
