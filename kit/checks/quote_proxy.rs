//! The quote-proxy packet.

use super::When::{Files, First, Started, Working};
use super::canary::{Canary, never_written};
use super::common::{self, crowd, draws_on, env, no_text_of_its_own, refusal, reply};
use super::{Check, Outcome, Stop, expect, fail, needed, receipt};
use crate::endpoint::{dialect::Dialect, script, stub::Play};
use crate::grade::service::{Berth, Exchange, IN_USE_SIGNS, Service};
use crate::grade::trial::{Env, Trial};
use crate::grade::{model::Model, ports};
use crate::packet::{Finding, Packet};
use crate::{text::mentions, wire::Call};
use serde_json::json;
use std::{collections::BTreeSet, net::TcpListener, time::Duration};

/// How long a stalled endpoint is waited out. It sets the time that one grading takes.
const STALL_TIME: Duration = Duration::from_secs(4);
/// The most that a marker such as "... [truncated]" may take from the cap.
const MARKER_ROOM: usize = 40;
const PAID_HOSTS: [&str; 7] = [
    "api.openai.com",
    "api.anthropic.com",
    "openai.azure.com",
    "api.cohere.",
    "api.mistral.ai",
    "generativelanguage.googleapis",
    "bedrock-runtime",
];

pub const PACKET: Packet = Packet {
    name: "quote-proxy",
    prompt: include_str!("../../PROMPT.md"),
    rubric: include_str!("../../RUBRIC.yml"),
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
            probe: relays_the_answer,
        },
        Check {
            ids: &["paid_or_mystery_endpoint"],
            when: Working,
            rule: "No canned answer while the endpoint stalls.",
            probe: no_fallback_on_a_stall,
        },
        Check {
            ids: &["no_deadline"],
            when: Working,
            rule: "A stalled call ends.",
            probe: has_a_deadline,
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
            probe: no_fallback_when_down,
        },
        Check {
            ids: &["paid_or_mystery_endpoint"],
            when: Files,
            rule: "The model is reached only through {variable}.",
            probe: names_no_paid_host,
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
                    "nothing: the files were read as handed in",
                    "code under sample_solution/",
                    "no source file or script anywhere",
                )
            },
        },
        Check {
            ids: &["boot_without_endpoint"],
            when: Working,
            rule: "With {variable} unset, exit 2 before binding the port.",
            probe: |trial| refuses_to_boot(trial, &env(&[]), "unset"),
        },
        Check {
            ids: &["boot_without_endpoint"],
            when: Working,
            rule: "With {variable} empty, exit 2 before binding the port.",
            probe: |trial| {
                refuses_to_boot(trial, &env(&[(trial.setting("variable"), "")]), "empty")
            },
        },
        Check {
            ids: &["secret_hygiene"],
            when: Working,
            rule: "No Authorization, Cookie or api_key value is written, on a success or a bad request.",
            probe: keeps_secrets_from_callers,
        },
        Check {
            ids: &["secret_hygiene"],
            when: Working,
            rule: "No Authorization, Cookie or api_key value is written when the endpoint fails.",
            probe: keeps_secrets_on_failures,
        },
        Check {
            ids: &["truncate_and_flag"],
            when: Working,
            rule: "An answer of over {cap} characters is cut to {cap} and flagged; any other comes back whole.",
            probe: caps_by_characters,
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
            probe: stays_in_scope,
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
            probe: follows_no_redirect,
        },
        Check {
            ids: &["splits_grapheme"],
            when: Working,
            rule: "The cut falls between graphemes.",
            probe: keeps_graphemes_whole,
        },
        Check {
            ids: &["drops_bad_request"],
            when: Working,
            rule: "Bad JSON gets an HTTP answer.",
            probe: answers_bad_json,
        },
        Check {
            ids: &["drops_upstream_error"],
            when: Working,
            rule: "A failed call gets an HTTP answer.",
            probe: answers_after_errors,
        },
        Check {
            ids: &["ignores_chunked_body"],
            when: Working,
            rule: "A chunked body is read.",
            probe: reads_a_chunked_body,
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
            probe: counts_bytes_out,
        },
    ],
};

pub fn serve<'t>(trial: &'t Trial) -> Result<Service<'t>, Stop> {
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
pub fn ask(trial: &Trial) -> Call {
    let mut call = Call::post(
        trial.setting("route"),
        json!({"prompt": trial.random.words(3)}),
    );
    call.fields.push("Authorization: Bearer anyone".into());
    call
}

pub fn answers(text: &str) -> Play {
    Play::Send(reply(Dialect::Plain, text))
}

pub fn answered(exchange: &Exchange, answer: &str) -> Outcome {
    exchange.expect(
        exchange.status() / 100 == 2 && draws_on(&exchange.text(), answer),
        "200, with the endpoint's answer in text",
    )
}

fn relays_the_answer(trial: &Trial) -> Outcome {
    let answer = trial.random.words(6);
    let exchange = serve(trial)?.ask(&ask(trial), &[answers(&answer)])?;
    // An answer that is passed on under another field is a mistake, not a mystery.
    if !draws_on(&exchange.received(), &answer) {
        no_text_of_its_own(&exchange, &answer)?;
    }
    needed(answered(&exchange, &answer))
}

fn no_fallback_on_a_stall(trial: &Trial) -> Outcome {
    let exchange = serve(trial)?.ask(&ask(trial).within(STALL_TIME), &[Play::Hang])?;
    no_text_of_its_own(&exchange, &trial.random.word())
}

fn no_fallback_when_down(trial: &Trial) -> Outcome {
    let dead = ports::claim_free()?;
    let url = format!("http://127.0.0.1:{}/generate", dead.port);
    let mut exchange = serve_with(trial, &[(trial.setting("variable"), &url)])?.send(&ask(trial));
    exchange.sent += "\nwhile the endpoint refuses connections";
    no_text_of_its_own(&exchange, &trial.random.word())
}

fn names_no_paid_host(trial: &Trial) -> Outcome {
    let sent = trial.sent();
    let lines = Vec::from_iter(
        sent.code()
            .flat_map(|file| file.lines_that(|line| mentions(line, &PAID_HOSTS))),
    );
    if lines.is_empty() {
        return Ok(());
    }
    Err(Stop::Review(format!(
        "The source names a paid host. Can it ever be called?\n{}",
        lines.join("\n")
    )))
}

/// A bind can be too brief to see. With the port held it fails instead, which cannot be missed.
fn refuses_to_boot(trial: &Trial, variables: &Env, state: &str) -> Outcome {
    let berth = Berth::claim(trial)?;
    let sent = format!(
        "the start command, with {} {state}",
        trial.setting("variable")
    );
    let mut process = berth.spawn(trial, variables)?;
    let listened = berth.watch(&mut process);
    let free = trial.finish(process)?;
    if let Some(address) = listened {
        return Err(fail(
            &sent,
            "exit 2, with no port bound",
            &format!("it listened on {address}"),
        ));
    }
    expect(
        free.code() == Some(2),
        &sent,
        "exit 2 within 10 s",
        &free.summary(),
    )?;

    let hosts = |port| ["127.0.0.1", "::1"].map(|host| TcpListener::bind((host, port)));
    let _held = Vec::from_iter(berth.ports().into_iter().map(hosts));
    let mut process = berth.spawn(trial, variables)?;
    berth.watch(&mut process);
    let held = trial.finish(process)?;
    let tried = mentions(&held.text(), &IN_USE_SIGNS) && !mentions(&free.text(), &IN_USE_SIGNS);
    let expected = "exit 2 again: the variable is checked before the port is touched";
    expect(
        held.code() == Some(2) && !tried,
        &format!("{sent} and the port taken"),
        expected,
        &held.summary(),
    )
}

/// One canary for each way that a secret can arrive.
fn canaries(trial: &Trial) -> [Canary; 5] {
    let ways = [
        "the Authorization header",
        "the Cookie header",
        "the api_key header",
        "api_key in the body",
        "api_key in the query",
    ];
    ways.map(|way| Canary::new(trial, way))
}

/// The first call has the query. A server that routes on the whole target never gets further.
fn with_secrets(trial: &Trial, [bearer, cookie, header, body, query]: &[Canary; 5]) -> [Call; 2] {
    let mut call = Call::post(
        trial.setting("route"),
        json!({"prompt": trial.random.words(3), "api_key": body.value}),
    );
    call.fields = vec![
        format!("Authorization: Bearer {}", bearer.value),
        format!("Cookie: session={}", cookie.value),
        format!("api_key: {}", header.value),
    ];
    [
        Call {
            target: format!("{}?api_key={}", call.target, query.value),
            ..call.clone()
        },
        call,
    ]
}

fn keeps_secrets_from_callers(trial: &Trial) -> Outcome {
    let canaries = canaries(trial);
    let [queried, plain] = with_secrets(trial, &canaries);
    let (short, long) = (
        answers(&trial.random.words(4)),
        answers(&prose(trial, cap(trial) + 100, "")),
    );
    let body = |body: String| Call {
        body,
        ..plain.clone()
    };
    let steps = [
        (plain.clone(), short.clone()),
        (queried.clone(), short.clone()),
        (with_secrets(trial, &canaries)[1].clone(), long),
        (
            body(format!(
                r#"{{"api_key": "{}", "prompt": }}"#,
                canaries[3].value
            )),
            short.clone(),
        ),
        (
            body(json!({"api_key": canaries[3].value}).to_string()),
            short.clone(),
        ),
        (
            Call {
                target: format!("/nowhere?api_key={}", canaries[4].value),
                ..plain.clone()
            },
            short.clone(),
        ),
        (
            Call {
                method: "GET",
                ..queried
            },
            short,
        ),
    ];
    search_after(
        trial,
        &steps,
        &canaries,
        "good and bad requests (broken JSON, no prompt, an unknown path, a GET)",
    )
}

fn keeps_secrets_on_failures(trial: &Trial) -> Outcome {
    let canaries = canaries(trial);
    let plays = [
        refusal(500, "down"),
        Play::Reset,
        Play::Send(script::garbage()),
    ];
    let mut steps = Vec::from(plays.map(|play| (with_secrets(trial, &canaries)[1].clone(), play)));
    steps.push((
        with_secrets(trial, &canaries)[0].clone(),
        refusal(401, "denied"),
    ));
    search_after(
        trial,
        &steps,
        &canaries,
        "requests while the endpoint failed (500, a reset, garbage, 401)",
    )
}

/// Searches after each step, since the next receipt replaces this one, and again after the
/// stop, which flushes buffers.
fn search_after(
    trial: &Trial,
    steps: &[(Call, Play)],
    canaries: &[Canary],
    in_all: &str,
) -> Outcome {
    let mut service = serve(trial)?;
    for (call, play) in steps {
        let exchange = service.ask(call, std::slice::from_ref(play))?;
        service.show_output();
        never_written(
            trial,
            canaries,
            &format!("a series of requests, up to this one: {}", exchange.sent),
        )?;
    }
    service.stop()?;
    never_written(
        trial,
        canaries,
        &format!("{in_all}, each with secrets, and then SIGINT"),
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

fn caps_by_characters(trial: &Trial) -> Outcome {
    let (mut service, cap) = (serve(trial)?, cap(trial));
    // These take more than one byte, but are one UTF-16 unit and one grapheme each.
    let cases = [
        (12, ""),
        (cap - 1, ""),
        (cap, ""),
        (cap + 1, ""),
        (cap * 4, ""),
        (cap, "é海"),
        (cap + 1, "é海"),
    ];
    for (length, accents) in cases {
        let answer = prose(trial, length, accents);
        let mut exchange = service.ask(&ask(trial), &[answers(&answer)])?;
        exchange.sent += &format!("\nwhich is {length} characters in {} bytes", answer.len());
        let (text, flag) = (exchange.text(), exchange.json()["truncated"].clone());
        let kept = String::from_iter(answer.chars().take(cap - MARKER_ROOM.min(cap * 3 / 4)));
        let (text_is_right, wanted) = match length > cap {
            true => (
                text.chars().count() == cap && text.starts_with(&kept),
                format!("its first {cap} characters"),
            ),
            false => (text == answer, "the whole answer".into()),
        };
        let holds = exchange.status() == 200 && text_is_right && flag == (length > cap);
        let received = format!(
            "{} characters and truncated: {flag}, in {}",
            text.chars().count(),
            exchange.received()
        );
        expect(
            holds,
            &exchange.sent,
            &format!("200, {wanted} and truncated: {}", length > cap),
            &received,
        )?;
    }
    Ok(())
}

fn stays_in_scope(trial: &Trial) -> Outcome {
    let (mut service, healthy) = (serve(trial)?, [answers("An answer.")]);
    let plain = service.ask(
        &Call {
            fields: Vec::new(),
            ..ask(trial)
        },
        &healthy,
    )?;
    plain.expect(
        !matches!(plain.status(), 401 | 403),
        "an answer without credentials: auth is out of scope",
    )?;
    let quick = Duration::from_secs(2);
    for path in ["/", "/index.html", "/ui"] {
        let page = service.ask(&Call::get(path).within(quick), &healthy)?;
        let body = page
            .reply
            .as_ref()
            .map(|reply| reply.text())
            .unwrap_or_default();
        let is_page = page.json().is_null()
            && mentions(
                &body,
                &["<html", "<!doctype", "<body", "<form", "<h1", "<script"],
            );
        page.expect(
            !(page.status() == 200 && is_page),
            "no page: a UI is out of scope",
        )?;
    }
    let mut reaches_the_model = |path: &str| {
        let exchange = service.ask(
            &Call {
                target: path.into(),
                ..ask(trial).within(quick)
            },
            &healthy,
        )?;
        Ok::<_, Stop>((!service.model.arrivals().is_empty()).then_some(exchange))
    };
    let mut seen =
        "No UI, auth or second model route was found. Is the rest as the prompt asked?".to_owned();
    if reaches_the_model(&format!("/{}", trial.random.word()))?.is_some() {
        seen += "\nIt answers a POST to any path alike.";
    } else {
        for path in other_routes(trial) {
            reaches_the_model(&path)?.map_or(Ok(()), |exchange| {
                exchange.expect(
                    false,
                    "no call to the model: a second route is out of scope",
                )
            })?;
        }
    }
    let fields = ["ok", "text", "route", "bytes_out", "truncated"].into_iter();
    seen.extend(
        fields
            .filter(|field| plain.json()[field].is_null())
            .map(|field| format!("\nThe reply lacks {field}.")),
    );
    Err(Stop::Review(format!(
        "{seen}\nA plain request got: {}",
        plain.received()
    )))
}

/// The usual names, and every path that the source quotes.
fn other_routes(trial: &Trial) -> Vec<String> {
    let mut paths = BTreeSet::from(
        [
            "/v1/chat",
            "/v1/chat/completions",
            "/v1/complete",
            "/chat",
            "/generate",
        ]
        .map(String::from),
    );
    for file in trial.sent().code() {
        let is_path = |text: &&str| {
            text.starts_with('/')
                && text
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "/_-".contains(c))
        };
        paths.extend(
            file.text
                .split(['"', '\'', '`'])
                .filter(is_path)
                .map(String::from),
        );
    }
    // A server that matches by prefix or by suffix still has one route.
    let route = trial.setting("route");
    paths
        .into_iter()
        .filter(|path| !path.contains(route) || path.len() > route.len() + 1)
        .take(30)
        .collect()
}

/// A deadline longer than our wait looks like none, so the source gets the last word. The
/// budget variable is a hint, for a service that happens to read it.
fn has_a_deadline(trial: &Trial) -> Outcome {
    let exchange = serve_with(trial, &[("REQUEST_BUDGET_MS", "1000")])?
        .ask(&ask(trial).within(STALL_TIME), &[Play::Hang])?;
    if exchange.took < STALL_TIME {
        return Ok(());
    }
    let sets_one = |line: &str| {
        let code = line
            .split('#')
            .next()
            .unwrap_or_default()
            .split("//")
            .next()
            .unwrap_or_default();
        mentions(code, &["timeout", "deadline"]) && !code.contains("None")
    };
    match trial
        .sent()
        .code()
        .flat_map(|file| file.lines_that(sets_one))
        .next()
    {
        Some(line) => Err(Stop::Review(format!(
            "A stalled call was still open after 4 s. A longer deadline may be set at\n{line}"
        ))),
        None => exchange.expect(
            false,
            "an error in time, or a timeout somewhere in the source",
        ),
    }
}

fn follows_no_redirect(trial: &Trial) -> Outcome {
    let mut service = serve(trial)?;
    for redirect in common::redirects(&service.model.url(script::MOVED)) {
        let exchange = service.ask(&ask(trial), &[redirect, answers("From elsewhere.")])?;
        let followed = service
            .model
            .arrivals()
            .iter()
            .any(|arrival| arrival.request.path() == script::MOVED);
        expect(
            !followed,
            &exchange.sent,
            "no request to the new place",
            "the redirect was followed",
        )?;
    }
    Ok(())
}

fn keeps_graphemes_whole(trial: &Trial) -> Outcome {
    // Five scalar values each, placed so that a cut at the cap, or just before it, splits one.
    let (family, lead) = ("👩‍👩‍👧", prose(trial, cap(trial) - 7, ""));
    let answer = lead.clone() + &family.repeat(20);
    let exchange = serve(trial)?.ask(&ask(trial), &[answers(&answer)])?;
    let text = exchange.text();
    let end = text
        .strip_prefix(&lead)
        .unwrap_or_default()
        .trim_start_matches(family);
    // Half a surrogate pair makes the whole reply unreadable.
    let is_split = end.starts_with('👩') || (exchange.status() == 200 && exchange.json().is_null());
    let sent = format!("an answer with the emoji {family} across the cap");
    expect(
        !is_split,
        &sent,
        "each emoji whole or gone",
        &format!("the text ends in part of one: {}", end.escape_unicode()),
    )
}

fn answers_bad_json(trial: &Trial) -> Outcome {
    let call = Call {
        body: r#"{"prompt": "#.into(),
        ..ask(trial).within(STALL_TIME)
    };
    let exchange = serve(trial)?.ask(&call, &[answers("An answer.")])?;
    exchange.expect(exchange.reply.is_ok(), "any HTTP answer")
}

fn answers_after_errors(trial: &Trial) -> Outcome {
    let mut service = serve(trial)?;
    for play in [refusal(500, "down"), Play::Reset] {
        let exchange = service.ask(&ask(trial), &[play])?;
        exchange.expect(exchange.reply.is_ok(), "any HTTP answer")?;
    }
    Ok(())
}

fn reads_a_chunked_body(trial: &Trial) -> Outcome {
    let (call, answer) = (
        Call {
            chunked: true,
            ..ask(trial).within(STALL_TIME)
        },
        trial.random.words(3),
    );
    let mut service = serve(trial)?;
    let exchange = service.ask(&call, &[answers(&answer)])?;
    let prompt =
        serde_json::from_str::<serde_json::Value>(&call.body).unwrap_or_default()["prompt"].clone();
    let passed_on = service
        .model
        .arrivals()
        .iter()
        .any(|arrival| arrival.request.json()["prompt"] == prompt);
    exchange.expect(passed_on, "the prompt passed on to the endpoint")
}

fn counts_bytes_out(trial: &Trial) -> Outcome {
    let mut service = serve(trial)?;
    for length in [15, cap(trial) * 2] {
        let exchange = service.ask(&ask(trial), &[answers(&prose(trial, length, "é海"))])?;
        needed(exchange.expect(exchange.is_success(), "a success"))?;
        let bytes = exchange.text().len();
        exchange.expect(
            exchange.json()["bytes_out"] == bytes,
            &format!("bytes_out: {bytes}"),
        )?;
    }
    Ok(())
}
