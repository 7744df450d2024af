//! Probes that read the hand-in and run nothing. They show a document, and never score its words.

use super::{Arguments, Trial};
use crate::outcome::{CheckOutcome, expect, fail, review};
use crate::submission::file_kind::{self, FileKind};
use crate::submission::{Document, MAX_LINES_SHOWN, hand_in::HandIn};
use crate::text::mentions;
use std::net::IpAddr;

/// What was `sent`, for a check that only reads files.
pub const AS_HANDED_IN: &str = "nothing: the files were read as handed in";
const PAID_HOSTS: [&str; 7] = [
    "api.openai.com",
    "api.anthropic.com",
    "openai.azure.com",
    "api.cohere.",
    "api.mistral.ai",
    "generativelanguage.googleapis",
    "bedrock-runtime",
];
/// Endings of hosts that are reserved for examples, or are where documents and code live.
const HARMLESS_HOSTS: &str = "localhost .local .test .invalid .example example.com example.org example.net github.com gitlab.com python.org nodejs.org mozilla.org npmjs.org npmjs.com rust-lang.org crates.io docs.rs go.dev w3.org rfc-editor.org apache.org wikipedia.org stackoverflow.com";
const MAX_FILES_SHOWN: usize = 6;

pub fn handed_in(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    find_document(trial, arguments.text("file")).map(drop)
}

pub fn document(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let document = find_document(trial, arguments.text("file"))?;
    ask(arguments, &[trial.show(&document)])
}

pub fn asks_a_person(_: &Trial, arguments: &Arguments) -> CheckOutcome {
    ask(arguments, &[])
}

/// What is wanted may stand in a document instead of in files of its own, so only having neither
/// is proof.
pub fn shows_files(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let [named, except] = ["named", "except"].map(|list| arguments.texts(list));
    let is_wanted = |path: &str| {
        let has = |word: &&str| file_kind::has_words(path, word);
        named.iter().any(has) && !except.iter().any(has) && !file_kind::is_code(path.as_ref())
    };
    let hand_in = trial.hand_in();
    let beside = arguments.optional_text("beside");
    let mut files = Vec::from_iter(beside.and_then(|name| hand_in.document(name)));
    files.extend(hand_in.texts(is_wanted).take(MAX_FILES_SHOWN));
    let mut shown = Vec::from_iter(files.iter().map(|file| trial.show(file)));
    if let Err(unread) = all_was_read(hand_in.unread(is_wanted)) {
        shown.insert(0, unread.reason());
    }
    if let Some(name) = arguments.optional_text("or_else")
        && shown.is_empty()
    {
        let path = find_document(trial, name)?.path;
        shown.push(format!("No such file was handed in. Look in {path}."));
    }
    ask(arguments, &shown)
}

pub fn has_code(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let expected = "code under sample_solution/";
    let received = "no source file or script anywhere";
    expect(trial.submission.has_code, AS_HANDED_IN, expected, received)
}

pub fn names_no_paid_host(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let question = "The source names a paid host. Can it ever be called?";
    search_source(trial, &|line| mentions(line, &PAID_HOSTS), question)
}

/// The URL is never contacted.
pub fn no_live_url(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let question = arguments.text("question");
    let is_written = |path: &str| file_kind::of(path) != FileKind::Boilerplate;
    search(&trial.hand_in(), &is_written, &has_live_url, question)
}

type Test<'a> = &'a dyn Fn(&str) -> bool;

pub fn search_source(trial: &Trial, is_sought: Test, question: &str) -> CheckOutcome {
    let hand_in = trial.hand_in();
    let is_source = |path: &str| hand_in.is_source(path);
    search(&hand_in, &is_source, is_sought, question)
}

/// Shows a person each line that `is_sought`, of the files whose paths are `wanted`.
fn search(hand_in: &HandIn, wanted: Test, is_sought: Test, question: &str) -> CheckOutcome {
    let files = hand_in.texts(wanted);
    let lines = files.flat_map(|file| file.lines_that(is_sought));
    review_if_any(question, &Vec::from_iter(lines.take(MAX_LINES_SHOWN)))?;
    all_was_read(hand_in.unread(wanted))
}

/// A search that found nothing passes only if it left no file `unread`.
pub fn all_was_read(mut unread: Vec<String>) -> CheckOutcome {
    unread.dedup();
    let heading = "These files were not read, since they are too large:";
    review_if_any(heading, &unread)
}

pub fn review_if_any(question: &str, lines: &[String]) -> CheckOutcome {
    if lines.is_empty() {
        return Ok(());
    }
    let shown = &lines[..lines.len().min(MAX_LINES_SHOWN)];
    review(&format!("{question}\n{}", shown.join("\n")))
}

/// It fails only if no file could be the document.
pub fn find_document(trial: &Trial, name: &str) -> CheckOutcome<Document> {
    if let Some(document) = trial.hand_in().named(name) {
        return Ok(document);
    }
    match trial.hand_in().renamed(name) {
        Ok(document) => {
            trial.remark(format!("{} was taken for {name}.", document.path));
            Ok(document)
        }
        Err(paths) => {
            let question = format!("There is no {name}. Is it one of these files?");
            review_if_any(&question, &paths)?;
            let expected = format!("{name}, beside sample_solution/ or in it");
            let received = "no such file, or nothing of the candidate's in it";
            fail(AS_HANDED_IN, &expected, received)
        }
    }
}

fn ask(arguments: &Arguments, evidence: &[String]) -> CheckOutcome {
    let question = arguments.text("question").trim_end().to_owned();
    review(&[&[question], evidence].concat().join("\n\n"))
}

fn has_live_url(line: &str) -> bool {
    let schemes = ["http://", "https://"].into_iter();
    let mut urls = schemes.flat_map(|scheme| line.split(scheme).skip(1));
    urls.any(looks_live)
}

fn looks_live(after_scheme: &str) -> bool {
    let authority = after_scheme.split(['/', ' ']).next().unwrap_or_default();
    let host_and_port = authority.rsplit('@').next().unwrap_or_default();
    let ends_host = |c: char| !c.is_alphanumeric() && c != '.' && c != '-';
    let host = host_and_port.split(ends_host).next().unwrap_or_default();
    let host = host.trim_end_matches('.').to_lowercase();
    let is_harmless = HARMLESS_HOSTS.split(' ').any(|end| host.ends_with(end));
    match host.parse::<IpAddr>() {
        Ok(address) => !address.is_loopback() && !address.is_unspecified(),
        Err(_) => host.contains('.') && !is_harmless,
    }
}
