//! A caller's secrets, sent down every path and then searched for.

use super::{answers, cap, prose, serve};
use crate::checks::Outcome;
use crate::checks::canary::{Canary, never_written};
use crate::checks::common::refusal;
use crate::endpoint::{script, stub::Play};
use crate::grade::trial::Trial;
use crate::wire::Call;
use serde_json::json;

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

pub fn keeps_secrets_from_callers(trial: &Trial) -> Outcome {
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

pub fn keeps_secrets_on_failures(trial: &Trial) -> Outcome {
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
