//! The routes, variables, files, fields, flags and numbers on which a score depends. The prompt
//! should mention each, since only what it says may be scored.

use super::field::{Field, Yaml};
use super::files::{CHECKS, HIDDEN_CHECKS};
use super::{Packet, checks::Check};
use crate::probes::steps::subject::Subject;
use crate::probes::{exercise::Shape, values::BUILT_IN_NAMES};
use crate::text::is_in_a_word;

pub struct Term {
    pub text: String,
    /// As in "the route /a, which the check b (line 9) uses".
    pub words: String,
}

#[derive(Default)]
struct Terms<'a> {
    found: Vec<Term>,
    /// The check that is being visited, or the key at the top of the file.
    user: String,
    check: Option<&'a Check>,
}

pub fn unmentioned(packet: &Packet, prompt: &str) -> Vec<Term> {
    let mut terms = Terms::default();
    for entry in packet.checks.filled.entries().unwrap_or_default() {
        terms.user = entry.name.clone();
        terms.visit(entry, &[&entry.name]);
    }
    let checks = packet.checks.list.iter();
    for check in checks.filter(|check| packet.is_scored(check)) {
        let kind = if check.is_hidden { "hidden " } else { "" };
        terms.user = format!("the {kind}check {} (line {})", check.name, check.line);
        terms.check = Some(check);
        terms.visit(&check.filled, &[]);
    }
    for Field { name, line, value } in &packet.checks.settings {
        if let Yaml::Number(number) = value {
            terms.user = format!("the setting {name} (line {line})");
            terms.add("number", &number.to_string());
        }
    }
    // The second copy is for numbers such as 2,000.
    let prompt = format!("{prompt}\n{}", prompt.replace(',', ""));
    terms.found.retain(|term| !has_word(&prompt, &term.text));
    terms.found
}

/// Each `$name` that was surely meant to be `${name}`, after its file and line.
pub fn without_braces(packet: &Packet) -> Vec<(&'static str, usize, &str)> {
    let checks = &packet.checks;
    let exercise = &checks.list.last().expect("one is first").exercise;
    let mut names = Vec::from(BUILT_IN_NAMES);
    names.extend(checks.settings.iter().map(|setting| setting.name.as_str()));
    names.extend(exercise.values.iter().map(|value| value.0.as_str()));
    let mut found = Vec::new();
    let hidden_text = packet.files.hidden_checks.as_deref().unwrap_or_default();
    for (file, text) in [
        (CHECKS, &*packet.files.checks),
        (HIDDEN_CHECKS, hidden_text),
    ] {
        for (number, line) in (1..).zip(text.lines()) {
            for &name in &names {
                if has_word(line, &format!("${name}")) {
                    found.push((file, number, name));
                }
            }
        }
    }
    found
}

impl Terms<'_> {
    /// `path` is the keys that lead to `field`, from the top of its file or its check.
    fn visit(&mut self, field: &Field, path: &[&str]) {
        let text = &field.text().unwrap_or_default();
        match path.strip_prefix(&["steps"]).unwrap_or(path) {
            ["env", name] | ["start" | "run", "env", name] => self.add("variable", name),
            ["start" | "run", "args"] if text.starts_with("--") => {
                self.add("flag", up_to('=', text))
            }
            ["start", "outputs"] => self.add("path", text),
            ["start", "files", file] => self.add("path", file),
            ["write", file] if !self.is_passed(file) => self.add("path", file),
            ["request" | "send", "path"] => self.add("route", up_to('?', text)),
            ["request" | "send", "json", .., name] => self.add("field", name),
            ["answer"] | ["save", _, "json" | "events" | "call"] => self.pointer(text),
            ["expect" | "require", keys @ ..] | ["send", "until", keys @ ..] => {
                self.expectation(keys, text);
            }
            ["with", name] => self.argument(name, text),
            _ => {}
        }
        if let Yaml::List(items) = &field.value {
            items.iter().for_each(|item| self.visit(item, path));
        }
        for entry in field.entries().unwrap_or_default() {
            self.visit(entry, &[path, &[&entry.name]].concat());
        }
    }

    fn expectation(&mut self, path: &[&str], text: &str) {
        let subject = path.first().and_then(|name| Subject::named(name));
        // The path starts with the subject, and its keys follow.
        let kind = subject.and_then(|subject| subject.keys.get(path.len().checked_sub(2)?));
        match (path, kind) {
            // That success is 200 or 0 goes without saying.
            (["status"] | ["status", "equals"], _) if text != "200" => self.add("status", text),
            (["exit"] | ["exit", "equals"], _) if text != "0" => self.add("exit code", text),
            ([.., key], Some(&shape)) => self.shaped(shape, key),
            _ => {}
        }
    }

    fn argument(&mut self, name: &str, text: &str) {
        let probe = self.check.and_then(Check::probe).expect("with needs use");
        let parameter = probe.parameters.iter().find(|known| known.0 == name);
        self.shaped(parameter.expect("the loader has checked its name").1, text);
    }

    fn shaped(&mut self, shape: Shape, text: &str) {
        match shape {
            Shape::Status if text != "200" => self.add("status", text),
            Shape::Variable => self.add("variable", text),
            Shape::File => self.add("path", text),
            Shape::Route => self.add("route", up_to('?', text)),
            Shape::Pointer => self.pointer(text),
            _ => {}
        }
    }

    /// Whether a run is told of this file in its arguments, so that any name would do.
    fn is_passed(&self, file: &str) -> bool {
        let mut runs = self
            .check
            .iter()
            .flat_map(|one| one.in_steps("run", "args"));
        runs.any(|words| words.json().to_string().contains(file))
    }

    fn pointer(&mut self, pointer: &str) {
        for step in pointer.split('/') {
            if step.parse::<isize>().is_err() {
                self.add("field", step);
            }
        }
    }

    fn add(&mut self, kind: &str, text: &str) {
        let is_fixed = !text.is_empty() && !text.contains("${");
        if is_fixed && self.found.iter().all(|term| term.text != text) {
            let words = format!("the {kind} {text}, which {} uses", self.user);
            let text = text.to_owned();
            self.found.push(Term { text, words });
        }
    }
}

fn up_to(mark: char, text: &str) -> &str {
    text.split(mark).next().unwrap_or_default()
}

fn is_in_name(c: char) -> bool {
    is_in_a_word(c) || c == '_'
}

/// Whether `word` stands in `text` as a whole, and not as a part of a longer name.
fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(at, _)| {
        let runs_in = word.starts_with(is_in_name) && text[..at].ends_with(is_in_name);
        !runs_in && !text[at + word.len()..].starts_with(is_in_name)
    })
}
