//! A real model's answers, kept as JSON Lines, and played in the order in which they were given.

use super::chat::UNKNOWN_MODEL;
use super::dialect::Answer;
use super::journal::{self, Journal};
use serde_json::{Value, json};
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Mutex;

pub struct Cassette {
    recordings: Vec<Recording>,
    /// How often each candidate has been answered from each set of recordings.
    plays: Mutex<HashMap<Track, usize>>,
    pub loss: Option<String>,
}

/// A candidate, and the places in the cassette of the recordings that fit their call.
type Track = (Option<String>, Vec<usize>);

pub struct Recording {
    pub prompt: String,
    /// The `model` of the request, which need not be that of the answer.
    pub asked_model: Option<String>,
    pub answer: Answer,
}

impl Cassette {
    pub fn load(path: &Path) -> Result<Cassette, String> {
        let loaded = journal::load(path, Recording::read)?;
        if loaded.entries.is_empty() {
            return Err(format!("{} holds no recording", path.display()));
        }
        Ok(Cassette {
            recordings: loaded.entries,
            plays: Mutex::default(),
            loss: loaded.loss,
        })
    }

    /// The next answer that fits, and the last one again after that.
    pub fn play(
        &self,
        prompt: &str,
        model: Option<&str>,
        candidate: Option<&str>,
    ) -> Option<Answer> {
        let places = self.fitting(prompt, model);
        let last = *places.last()?;
        let mut plays = self.plays.lock().expect("no panic");
        let track = (candidate.map(String::from), places.clone());
        let played = plays.entry(track).or_default();
        let place = *places.get(*played).unwrap_or(&last);
        *played += 1;
        Some(self.recordings[place].answer.clone())
    }

    /// The places of the recordings of `prompt`, by the first test that any of them meets.
    fn fitting(&self, prompt: &str, model: Option<&str>) -> Vec<usize> {
        let asked = self.recordings.iter().flat_map(|one| &one.asked_model);
        let is_of_one_model = BTreeSet::from_iter(asked).len() <= 1;
        let has_answered = model.is_some_and(|name| self.models().contains(&name));
        let tests: [&dyn Fn(&Recording) -> bool; 3] = [
            &|one| one.asked_model.as_deref() == model,
            &|one| Some(one.model()) == model,
            // Any other name will do, where that cannot be taken for a choice among models.
            &|one| !has_answered && (is_of_one_model || one.asked_model.is_none()),
        ];
        for fits in tests {
            let mut places = Vec::new();
            for (place, one) in self.recordings.iter().enumerate() {
                if one.prompt == prompt && fits(one) {
                    places.push(place);
                }
            }
            if !places.is_empty() {
                return places;
            }
        }
        Vec::new()
    }

    /// The names of the models that answered, each once.
    pub fn models(&self) -> Vec<&str> {
        let names = self.recordings.iter().map(Recording::model);
        Vec::from_iter(BTreeSet::from_iter(names))
    }
}

/// Opens a cassette to add to, and refuses a file that is something else.
pub fn open(path: &str) -> Result<Journal, String> {
    if Path::new(path).exists() {
        journal::load(path.as_ref(), Recording::read)?;
    }
    Journal::open(path)
}

impl Recording {
    pub fn line(&self) -> Value {
        json!({
            "version": 1,
            "ts": bounded::timestamp(),
            "prompt": self.prompt,
            "asked_model": self.asked_model,
            "text": self.answer.text,
            "model": self.answer.model,
            "tokens": self.answer.tokens,
            "finish_reason": self.answer.finish_reason,
        })
    }

    fn read(line: &Value) -> Result<Recording, String> {
        let field = |name: &str| line[name].as_str().map(str::to_owned);
        let (Some(1), Some(prompt), Some(text)) =
            (line["version"].as_u64(), field("prompt"), field("text"))
        else {
            return Err("a recording needs \"version\": 1, \"prompt\" and \"text\"".into());
        };
        Ok(Recording {
            prompt,
            asked_model: field("asked_model"),
            answer: Answer {
                text,
                tool: None,
                model: field("model"),
                tokens: line["tokens"].as_u64(),
                finish_reason: field("finish_reason"),
            },
        })
    }

    fn model(&self) -> &str {
        self.answer.model.as_deref().unwrap_or(UNKNOWN_MODEL)
    }
}
