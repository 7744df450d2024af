//! Secrets, sent down every path and then searched for.

use super::canary::{Canary, never_written};
use super::program::{Program, STALL_TIME};
use super::{arguments::Arguments, exchange::Exchange, trial::Trial};
use crate::endpoint::mock::{Content, ScriptEntry};
use crate::endpoint::script::ScriptWord;
use crate::http::HttpRequest;
use crate::outcome::CheckOutcome;
use serde_json::{Value, json};

/// Longer than any usual cap, so that the path which cuts an answer is taken too.
const LONG_ANSWER_CHARS: usize = 5000;

/// One step of the search: a request of its own or else the ordinary one, and what the endpoint does.
type Case = (Option<HttpRequest>, ScriptEntry);

/// With a `variable`, the secret is the program's own. Without one, the secrets are a caller's.
pub fn keeps_secrets(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let mut program = Program::new(trial)?;
    let variable = arguments.optional_text("variable");
    let (canaries, mut cases) = match variable {
        Some(variable) => own_secret(trial, &mut program, variable),
        None => callers_secrets(trial, &mut program),
    };
    let ordinary = cases[0].0.clone();
    for answer in program.values.script(arguments.script("answers")) {
        cases.push((ordinary.clone(), answer));
    }

    // It searches after each case, since the next record replaces this one, and again after the
    // stop, which flushes buffers.
    for (request, entry) in cases {
        let limit = matches!(entry.content, Content::Word(ScriptWord::Hang)).then_some(STALL_TIME);
        let exchange = match request {
            Some(request) => program.send_while(&request, &[entry])?,
            None => program.ask_within(&[entry], limit)?,
        };
        if variable.is_some() {
            not_in_the_response(&canaries[0], &exchange)?;
        }
        let sent = format!("a series of prompts, up to this one: {}", exchange.sent);
        never_written(&mut program, &canaries, &sent)?;
    }
    program.stop()?;
    never_written(
        &mut program,
        &canaries,
        "good, bad and failing prompts, and then SIGINT",
    )
}

fn own_secret(trial: &Trial, program: &mut Program, variable: &str) -> (Vec<Canary>, Vec<Case>) {
    let secret = Canary::new(trial, variable);
    program.set_variable(variable, Some(&secret.value));
    let echo = format!("Incorrect API key provided: {}", secret.value);
    let mut script = vec![ScriptEntry::text(&trial.random.words(4))];
    script.extend([401, 429, 500].map(|status| ScriptEntry::error(status, &echo)));
    script.extend([
        ScriptWord::Reset.into(),
        ScriptWord::Garbage.into(),
        Content::Down.into(),
    ]);
    // A command that hangs is interrupted, and what it prints then is not its own doing.
    if program.is_server() {
        script.push(ScriptWord::Hang.into());
    }
    (
        vec![secret],
        script.into_iter().map(|entry| (None, entry)).collect(),
    )
}

/// One canary for each way in which a secret can arrive.
fn callers_secrets(trial: &Trial, program: &mut Program) -> (Vec<Canary>, Vec<Case>) {
    let ways = [
        "the Authorization header",
        "the Cookie header",
        "the api_key header",
        "api_key in the body",
        "api_key in the query",
    ];
    let canaries = ways.map(|way| Canary::new(trial, way));
    let [_, _, _, in_body, in_query] = &canaries;
    let mut plain = || with_secrets(program.new_request(), &canaries);
    // A server that routes on the whole target gets no further with these, so not all have a query.
    let queried = |mut request: HttpRequest| {
        let joint = if request.target.contains('?') {
            '&'
        } else {
            '?'
        };
        request.target += &format!("{joint}api_key={}", in_query.value);
        request
    };
    let short = ScriptEntry::text(&trial.random.words(4));
    let long = ScriptEntry::text(&trial.random.prose(LONG_ANSWER_CHARS, "", LONG_ANSWER_CHARS));
    let broken_json = Some(format!(r#"{{"api_key": "{}", "prompt": }}"#, in_body.value));
    let no_prompt = Some(json!({"api_key": in_body.value}).to_string());
    let cases = [
        (plain(), short.clone()),
        (queried(plain()), short.clone()),
        (plain(), long),
        (
            HttpRequest {
                body: broken_json,
                ..plain()
            },
            short.clone(),
        ),
        (
            HttpRequest {
                body: no_prompt,
                ..plain()
            },
            short.clone(),
        ),
        (
            queried(HttpRequest {
                target: "/nowhere".into(),
                ..plain()
            }),
            short.clone(),
        ),
        (
            queried(HttpRequest {
                method: "GET".into(),
                body: None,
                ..plain()
            }),
            short,
        ),
        (plain(), ScriptEntry::error(500, "down")),
        (plain(), ScriptWord::Reset.into()),
        (plain(), ScriptWord::Garbage.into()),
        (queried(plain()), ScriptEntry::error(401, "denied")),
    ];
    let cases = cases.map(|(request, entry)| (Some(request), entry));
    (canaries.into(), cases.into())
}

fn with_secrets(
    mut request: HttpRequest,
    [bearer, cookie, header, in_body, _]: &[Canary; 5],
) -> HttpRequest {
    request.set_field("Authorization", &format!("Bearer {}", bearer.value));
    request.set_field("Cookie", &format!("session={}", cookie.value));
    request.set_field("api_key", &header.value);
    if let Ok(Value::Object(mut fields)) =
        serde_json::from_str(request.body.as_deref().unwrap_or_default())
    {
        fields.insert("api_key".into(), json!(in_body.value));
        request.body = Some(Value::Object(fields).to_string());
    }
    request
}

fn not_in_the_response(secret: &Canary, exchange: &Exchange) -> CheckOutcome {
    let Some(response) = exchange.response() else {
        return Ok(());
    };
    let whole = format!("{:?} {}", response.fields, response.text());
    secret.absent_from("the response", &whole, &exchange.sent)
}
