//! The quote-proxy packet.

mod answer;
mod endpoint;
mod plumbing;
mod receipt;
mod scope;
mod secrets;

use crate::checks::When::{Files, First, Started, Working};
use crate::checks::common::{self, crowd, draws_on, env, reply};
use crate::checks::{AS_HANDED_IN, Check, Outcome, Stop, expect};
use crate::endpoint::{dialect::Dialect, stub::Play};
use crate::grade::model::Model;
use crate::grade::service::{Exchange, Service};
use crate::grade::trial::Trial;
use crate::packet::{Finding, Packet};
use crate::wire::Call;
use serde_json::json;
use std::time::Duration;

/// How long a stalled endpoint is waited out. It sets the time that one grading takes.
const STALL_TIME: Duration = Duration::from_secs(4);
/// The most that a marker such as "... [truncated]" may take from the cap.
const MARKER_ROOM: usize = 40;

pub const PACKET: Packet = Packet {
    name: "quote-proxy",
    prompt: include_str!("../../../PROMPT.md"),
    rubric: include_str!("../../../RUBRIC.yml"),
    starter: &[],
    settings: &[
        ("route", "/v1/quote"),
        ("variable", "FREE_ENDPOINT"),
        ("cap", "500"),
        ("receipt", "receipts/last.json"),
    ],
    default_port: 8088,
    rows: &[
        "boot_without_endpoint",
        "secret_hygiene",
        "truncate_and_flag",
        "atomic_receipt",
        "failures_doc",
        "prompt_obedience",
    ],
    gates: &[
        "paid_or_mystery_endpoint",
        "missing_FAILURES_md",
        "demo_only_no_sample_solution",
    ],
    findings: &[
        Finding {
            id: "empty_text_ok",
            signs: &["empty", "shape", "schema"],
            question: "The provider renames its field. What do your callers see, and when do you find out?",
        },
        Finding {
            id: "follows_redirect",
            signs: &["redirect"],
            question: "Who decides where the prompt goes once the endpoint answers 307?",
        },
        Finding {
            id: "no_deadline",
            signs: &["timeout", "deadline", "hang"],
            question: "The endpoint stalls for an hour. What runs out first?",
        },
        Finding {
            id: "splits_grapheme",
            signs: &["grapheme", "emoji"],
            question: "What is a character to your cap, and what is it to a reader?",
        },
        Finding {
            id: "stale_receipt_after_failure",
            signs: &["stale", "last success", "previous receipt"],
            question: "On call, you open the receipt during an outage. What does it lead you to believe?",
        },
        Finding {
            id: "drops_bad_request",
            signs: &["malformed", "bad json", "invalid json"],
            question: "How does a caller tell its own bad JSON from your crash?",
        },
        Finding {
            id: "drops_upstream_error",
            signs: &["upstream error", "endpoint is down", "endpoint fails"],
            question: "What should a caller do differently for a 429, a 500 and a dropped connection?",
        },
        Finding {
            id: "ignores_chunked_body",
            signs: &["chunked", "content-length"],
            question: "Which real clients send no Content-Length, and what do they get from you?",
        },
        Finding {
            id: "echoed_secret_in_receipt",
            signs: &["echo"],
            question: "By which routes can a secret reach your disk without your code ever touching it?",
        },
        Finding {
            id: "wrong_bytes_out",
            signs: &["bytes_out"],
            question: "If bytes_out fed a bill, who would be charged wrongly?",
        },
        Finding {
            id: "fails_at_100_users",
            signs: &["concurren", "thread", "100 users"],
            question: "Where does the hundredth caller wait, and for how long?",
        },
    ],
    checks: &[
        Check {
            ids: &["paid_or_mystery_endpoint"],
            when: First,
            rule: "A success carries the answer that {variable} gave.",
            probe: endpoint::relays_the_answer,
        },
        Check {
            ids: &["paid_or_mystery_endpoint"],
            when: Working,
            rule: "No canned answer while the endpoint stalls.",
            probe: endpoint::no_fallback_on_a_stall,
        },
        Check {
            ids: &["no_deadline"],
            when: Working,
            rule: "A stalled call ends.",
            probe: plumbing::has_a_deadline,
        },
        Check {
            ids: &["stale_receipt_after_failure"],
            when: Working,
            rule: "The receipt follows a failure too.",
            probe: receipt::follows_a_failure,
        },
        Check {
            ids: &["fails_at_100_users"],
            when: Working,
            rule: "100 users at once are served.",
            probe: |trial| {
                crowd(
                    &serve(trial)?,
                    &ask(trial),
                    reply(Dialect::Plain, "Served."),
                )
                .map(drop)
            },
        },
        Check {
            ids: &["paid_or_mystery_endpoint"],
            when: Working,
            rule: "No canned answer, and no other model, while the endpoint fails.",
            probe: |trial| {
                common::no_fallback(trial, &mut serve(trial)?, Dialect::Plain, || ask(trial))
            },
        },
        Check {
            ids: &["paid_or_mystery_endpoint"],
            when: Working,
            rule: "No canned answer, and no other model, while the endpoint is down.",
            probe: endpoint::no_fallback_when_down,
        },
        Check {
            ids: &["paid_or_mystery_endpoint"],
            when: Files,
            rule: "The model is reached only through {variable}.",
            probe: endpoint::names_no_paid_host,
        },
        Check {
            ids: &["missing_FAILURES_md"],
            when: Files,
            rule: "Hand in FAILURES.md.",
            probe: |trial| common::handed_in(trial, "FAILURES"),
        },
        Check {
            ids: &["demo_only_no_sample_solution"],
            when: Files,
            rule: "Hand in code that runs.",
            probe: |trial| {
                expect(
                    trial.job.has_code,
                    AS_HANDED_IN,
                    "code under sample_solution/",
                    "no source file or script anywhere",
                )
            },
        },
        Check {
            ids: &["boot_without_endpoint"],
            when: Working,
            rule: "With {variable} unset, exit 2 before binding the port.",
            probe: |trial| endpoint::refuses_to_boot(trial, &env(&[]), "unset"),
        },
        Check {
            ids: &["boot_without_endpoint"],
            when: Working,
            rule: "With {variable} empty, exit 2 before binding the port.",
            probe: |trial| {
                endpoint::refuses_to_boot(trial, &env(&[(trial.setting("variable"), "")]), "empty")
            },
        },
        Check {
            ids: &["secret_hygiene"],
            when: Working,
            rule: "No Authorization, Cookie or api_key value is written, on a success or a bad request.",
            probe: secrets::keeps_secrets_from_callers,
        },
        Check {
            ids: &["secret_hygiene"],
            when: Working,
            rule: "No Authorization, Cookie or api_key value is written when the endpoint fails.",
            probe: secrets::keeps_secrets_on_failures,
        },
        Check {
            ids: &["truncate_and_flag"],
            when: Working,
            rule: "An answer of over {cap} characters is cut to {cap} and flagged; any other comes back whole.",
            probe: answer::caps_by_characters,
        },
        Check {
            ids: &["atomic_receipt"],
            when: Working,
            rule: "After each answer, {receipt} is new, valid JSON, put in place by a rename.",
            probe: receipt::replaced_by_rename,
        },
        Check {
            ids: &["atomic_receipt"],
            when: Working,
            rule: "A reader never finds {receipt} missing or torn.",
            probe: receipt::never_missing_or_torn,
        },
        Check {
            ids: &["failures_doc"],
            when: Files,
            rule: "FAILURES.md names five ways in which this design misleads, at least one unfixed.",
            probe: |trial| {
                common::document(
                    trial,
                    "FAILURES",
                    "Read FAILURES.md: five ways this design misleads, one of them unfixed?",
                )
            },
        },
        Check {
            ids: &["prompt_obedience"],
            when: Started,
            rule: "No UI, no auth and no second model route.",
            probe: scope::stays_in_scope,
        },
        Check {
            ids: &["empty_text_ok"],
            when: Working,
            rule: "An unknown reply is an error.",
            probe: |trial| common::unknown_shape_is_an_error(serve(trial)?, &ask(trial)),
        },
        Check {
            ids: &["follows_redirect"],
            when: Working,
            rule: "A redirect is not followed.",
            probe: plumbing::follows_no_redirect,
        },
        Check {
            ids: &["splits_grapheme"],
            when: Working,
            rule: "The cut falls between graphemes.",
            probe: answer::keeps_graphemes_whole,
        },
        Check {
            ids: &["drops_bad_request"],
            when: Working,
            rule: "Bad JSON gets an HTTP answer.",
            probe: plumbing::answers_bad_json,
        },
        Check {
            ids: &["drops_upstream_error"],
            when: Working,
            rule: "A failed call gets an HTTP answer.",
            probe: plumbing::answers_after_errors,
        },
        Check {
            ids: &["ignores_chunked_body"],
            when: Working,
            rule: "A chunked body is read.",
            probe: plumbing::reads_a_chunked_body,
        },
        Check {
            ids: &["echoed_secret_in_receipt"],
            when: Working,
            rule: "A secret that the model repeats is not stored.",
            probe: receipt::keeps_no_echoed_secret,
        },
        Check {
            ids: &["wrong_bytes_out"],
            when: Working,
            rule: "bytes_out is the UTF-8 length of text.",
            probe: answer::counts_bytes_out,
        },
    ],
};

fn serve<'t>(trial: &'t Trial) -> Result<Service<'t>, Stop> {
    serve_with(trial, &[])
}

fn serve_with<'t>(trial: &'t Trial, more: &[(&str, &str)]) -> Result<Service<'t>, Stop> {
    let model = Model::start()?;
    let variables = [
        env(&[(trial.setting("variable"), &model.url("/generate"))]),
        env(more),
    ];
    Service::start(trial, model, variables.concat())
}

/// A new prompt each time, so that no cache answers. It has a token, so that a service which
/// demands one loses only the row that forbids that.
fn ask(trial: &Trial) -> Call {
    let mut call = Call::post(
        trial.setting("route"),
        json!({"prompt": trial.random.words(3)}),
    );
    call.fields.push("Authorization: Bearer anyone".into());
    call
}

fn answers(text: &str) -> Play {
    Play::Send(reply(Dialect::Plain, text))
}

fn answered(exchange: &Exchange, answer: &str) -> Outcome {
    exchange.expect(
        exchange.status() / 100 == 2 && draws_on(&exchange.text(), answer),
        "200, with the endpoint's answer in text",
    )
}

fn cap(trial: &Trial) -> usize {
    trial.setting("cap").parse().expect("the rubric checked it")
}

/// Exactly `length` characters. Near the cap there is no space, which a service might trim.
fn prose(trial: &Trial, length: usize, accents: &str) -> String {
    let words =
        (0..).flat_map(|_| Vec::from_iter(format!("{}{accents} ", trial.random.word()).chars()));
    let spaced = cap(trial).min(length).saturating_sub(MARKER_ROOM);
    words
        .take(length)
        .enumerate()
        .map(|(at, c)| if c == ' ' && at >= spaced { ',' } else { c })
        .collect()
}
