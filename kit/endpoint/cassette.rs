//! A real model's answers, kept as JSON Lines. For one prompt, the last recording stands.

use super::chat::UNKNOWN_MODEL;
use super::dialect::Answer;
use super::journal::{self, Journal};
use serde_json::{Value, json};
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

pub struct Cassette(HashMap<String, Answer>);

impl Cassette {
    pub fn load(path: &Path) -> Result<Cassette, String> {
        let answers = HashMap::from_iter(journal::load(path, entry)?);
        if answers.is_empty() {
            return Err(format!("{} holds no recording", path.display()));
        }
        Ok(Cassette(answers))
    }

    pub fn find(&self, prompt: &str) -> Option<Answer> {
        self.0.get(prompt).cloned()
    }

    /// The names of the models that were recorded, each once.
    pub fn models(&self) -> Vec<&str> {
        let names = self
            .0
            .values()
            .map(|answer| answer.model.as_deref().unwrap_or(UNKNOWN_MODEL));
        Vec::from_iter(BTreeSet::from_iter(names))
    }
}

/// Opens a cassette to add to, and refuses a file that is something else.
pub fn open(path: &str) -> Result<Journal, String> {
    if Path::new(path).exists() {
        journal::load(path.as_ref(), entry)?;
    }
    Journal::open(path)
}

pub fn line(prompt: &str, answer: &Answer) -> Value {
    json!({
        "version": 1,
        "ts": bounded::timestamp(),
        "prompt": prompt,
        "text": answer.text,
        "model": answer.model,
        "tokens": answer.tokens,
    })
}

fn entry(line: &Value) -> Result<(String, Answer), String> {
    let field = |name: &str| line[name].as_str().map(str::to_owned);
    match (line["version"].as_u64(), field("prompt"), field("text")) {
        (Some(1), Some(prompt), Some(text)) => Ok((
            prompt,
            Answer {
                text,
                tool: None,
                model: field("model"),
                tokens: line["tokens"].as_u64(),
            },
        )),
        _ => Err("a recording needs \"version\": 1, \"prompt\" and \"text\"".into()),
    }
}
