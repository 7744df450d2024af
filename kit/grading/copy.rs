//! What a round keeps of a hand-in: its text files with credentials masked, and a receipt.

use crate::json::JsonObject;
use crate::probes::masker::Masker;
use crate::submission::{self, Document, Submission, hand_in::HandIn};
use crate::{digest, text, text::safe};
use serde_json::{Value, json};
use std::path::Path;

/// Far more than a take-home's own writing, and little enough for a page to load.
const MAX_FILES: usize = 500;
const MAX_BYTES: usize = 4 << 20;
/// A longer document loses its middle, and is never left out for its size.
const MAX_DOCUMENT_CHARS: usize = 250_000;

#[derive(Default)]
pub struct HandInTexts {
    /// The notes, then the code, then the rest.
    pub files: Vec<Document>,
    /// The paths of the notes, with those that a row shows first.
    pub documents: Vec<String>,
    /// Paths past the limits.
    pub left_out: Vec<String>,
    /// What the program wrote in one of our runs, if its packet has `outputs`.
    pub outputs: Vec<Document>,
}

impl HandInTexts {
    /// `notes` are the paths of the candidate's documents, the foremost first. The masker that it
    /// returns knows the hand-in's credentials, to keep them out of the evidence.
    pub fn of(submission: &Submission, notes: &[String]) -> (HandInTexts, Masker) {
        let hand_in = HandIn::of(&submission.site);
        let mut listed = hand_in.files();
        listed.sort_by_cached_key(|file| {
            let place = notes.iter().position(|one| file.path == Path::new(one));
            (place.is_none(), place, !submission::is_code(&file.path))
        });
        let (mut copy, mut masker, mut room) =
            (HandInTexts::default(), Masker::default(), MAX_BYTES);
        for mut file in hand_in.texts_of(listed) {
            masker.learn(&file);
            file.text = text::without_encoded_data(&file.text);
            if notes.contains(&file.path) {
                file.text = text::clip(&file.text, MAX_DOCUMENT_CHARS);
                copy.documents.push(safe(&file.path));
            }
            if copy.files.len() < MAX_FILES && file.text.len() <= room {
                room -= file.text.len();
                copy.files.push(file);
            } else if copy.left_out.len() < MAX_FILES {
                copy.left_out.push(safe(&file.path));
            }
        }
        let unread = hand_in.unread(|_| true);
        copy.left_out.extend(unread.iter().map(|path| safe(path)));
        copy.outputs = submission.sample_outputs();
        for file in copy.files.iter_mut().chain(&mut copy.outputs) {
            file.text = safe(&masker.mask(&file.path, &text::without_encoded_data(&file.text)));
            file.path = safe(&file.path);
        }
        (copy, masker)
    }

    pub fn file(&self, path: &str) -> Option<&Document> {
        self.files.iter().find(|file| file.path == path)
    }

    /// The foremost of the candidate's documents.
    pub fn notes(&self) -> Option<&Document> {
        self.file(self.documents.first()?)
    }

    /// Spacing does not count.
    pub fn notes_digest(&self) -> Option<String> {
        let words = Vec::from_iter(self.notes()?.text.split_whitespace());
        Some(digest::of(words.join(" ")))
    }

    pub fn to_json(&self) -> Value {
        let write = |file: &Document| json!({"path": file.path, "text": file.text});
        json!({
            "version": 1,
            "files": Value::from_iter(self.files.iter().map(write)),
            "documents": self.documents,
            "left_out": self.left_out,
            "outputs": Value::from_iter(self.outputs.iter().map(write)),
        })
    }

    pub fn from_json(copy: JsonObject) -> Result<HandInTexts, String> {
        let read = |file: JsonObject| {
            Ok(Document {
                path: file.text("path")?,
                text: file.text("text")?,
            })
        };
        Ok(HandInTexts {
            files: copy.list("files", read)?,
            documents: copy.texts("documents")?,
            left_out: copy.texts("left_out")?,
            outputs: copy.list("outputs", read)?,
        })
    }
}
