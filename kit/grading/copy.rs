//! What a round keeps of a hand-in: its text files with proved credentials masked, and a receipt.

use crate::json_object::JsonObject;
use crate::outcome::{CheckOutcome, NotPassed};
use crate::probes::credentials;
use crate::submission::hand_in::{Document, HandIn, NOTES};
use crate::submission::{self, Submission};
use crate::{digest, text::safe};
use bounded::Secrets;
use serde_json::{Value, json};

/// Far more than a take-home's own writing, and little enough for a page to load.
const MAX_FILES: usize = 500;
const MAX_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct KeptCopy {
    /// The notes, then the code, then the rest.
    pub files: Vec<Document>,
    /// The paths of the notes, with those that a row shows first.
    pub documents: Vec<String>,
    /// Paths past the limits.
    pub left_out: Vec<String>,
    /// What the program wrote in one of our runs, if its packet has `outputs`.
    pub outputs: Vec<Document>,
}

impl KeptCopy {
    /// Also returns the proved credentials, to be kept out of the evidence.
    pub fn of(submission: &Submission, outcomes: &[CheckOutcome]) -> (KeptCopy, Secrets) {
        let hand_in = submission.hand_in();
        let mut secrets = Secrets::default();
        let mut listed = Vec::new();
        for file in hand_in.texts() {
            credentials::mask(&file, &mut secrets);
            listed.push((file.path, file.text.len()));
        }
        let documents = documents(&hand_in, outcomes, &listed);
        listed.sort_by_key(|(path, _)| {
            let place = documents.iter().position(|document| document == path);
            (place.is_none(), place, !submission::is_code(path.as_ref()))
        });
        let (wanted, left_out) = within_limits(listed);

        let mut files = Vec::from_iter(hand_in.texts().filter(|file| wanted.contains(&file.path)));
        files.sort_by_cached_key(|file| wanted.iter().position(|path| *path == file.path));
        let copy = KeptCopy {
            files: masked(&files, &secrets),
            documents: documents.iter().map(|path| safe(path)).collect(),
            left_out,
            outputs: masked(&submission.sample_outputs(), &secrets),
        };
        (copy, secrets)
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

    pub fn from_json(copy: JsonObject) -> Result<KeptCopy, String> {
        let read = |file: JsonObject| {
            Ok(Document {
                path: file.text("path")?,
                text: file.text("text")?,
            })
        };
        Ok(KeptCopy {
            files: copy.list("files", read)?,
            documents: copy.texts("documents")?,
            left_out: copy.texts("left_out")?,
            outputs: copy.list("outputs", read)?,
        })
    }
}

fn documents(
    hand_in: &HandIn,
    outcomes: &[CheckOutcome],
    listed: &[(String, usize)],
) -> Vec<String> {
    let mut named = Vec::new();
    for outcome in outcomes {
        if let Err(NotPassed::Review(note)) = outcome {
            named.extend(Document::paths_shown_in(note).map(String::from));
        }
    }
    let notes = NOTES.into_iter().filter_map(|name| hand_in.prose(name));
    named.extend(notes.map(|notes| notes.path));
    let mut documents = Vec::new();
    for path in named {
        if !documents.contains(&path) && listed.iter().any(|file| file.0 == path) {
            documents.push(path);
        }
    }
    documents
}

/// The paths that fit, and as many again of those that do not.
fn within_limits(listed: Vec<(String, usize)>) -> (Vec<String>, Vec<String>) {
    let (mut wanted, mut left_out, mut room) = (Vec::new(), Vec::new(), MAX_BYTES);
    for (path, bytes) in listed {
        if wanted.len() < MAX_FILES && bytes <= room {
            room -= bytes;
            wanted.push(path);
        } else if left_out.len() < MAX_FILES {
            left_out.push(safe(&path));
        }
    }
    (wanted, left_out)
}

/// A credential is masked where it was proved, and wherever else it is repeated.
fn masked(files: &[Document], secrets: &Secrets) -> Vec<Document> {
    let mask = |file: &Document| Document {
        path: safe(&file.path),
        text: safe(&secrets.redact(&credentials::mask(file, &mut Secrets::default()))),
    };
    files.iter().map(mask).collect()
}
