//! The ops-service packet.

mod records;
mod timing;

use crate::checks::When::{Evidence, Files, First, Started, Working};
use crate::checks::common::{self, SETTLE_TIME, crowd, env, no_text_of_its_own, refusal, reply};
use crate::checks::{Check, Outcome, Stop, credentials, expect};
use crate::endpoint::stub::Play;
use crate::endpoint::{dialect::Dialect, script};
use crate::grade::service::{Exchange, Service};
use crate::grade::{model::Model, trial::Trial};
use crate::packet::{Finding, Packet};
use crate::process::wait_until;
use crate::wire::Call;
use serde_json::json;
use std::time::Duration;

/// The default budget, and the second that the prompt allows on top.
const PATIENCE: Duration = Duration::from_secs(21);

pub const PACKET: Packet = Packet {
    name: "ops-service",
    prompt: include_str!("../../../packets/ops-service/PROMPT.md"),
    rubric: include_str!("../../../packets/ops-service/RUBRIC.yml"),
    starter: &[(
        ".env.example",
        include_str!("../../../packets/ops-service/.env.example"),
    )],
    settings: &[("route", "/run"), ("variable", "MODEL_BASE_URL")],
    default_port: 8080,
    rows: &[
        "boots_clean",
        "secrets_absent",
        "deadlines",
        "rate_limit_retry",
        "health",
        "structured_logs",
        "readme_limits",
        "failure_demo",
    ],
    gates: &["silent_fallback"],
    findings: &[
        Finding {
            id: "retries_400",
            signs: &["400", "4xx"],
            question: "Which failures can a second call cure, and what do the other retries cost?",
        },
        Finding {
            id: "ignores_retry_after",
            signs: &["retry-after"],
            question: "The provider says when to come back. What happens to everyone if clients ignore it?",
        },
        Finding {
            id: "empty_text_ok",
            signs: &["empty", "shape", "schema"],
            question: "The provider changes its reply. What do your callers see, and when do you find out?",
        },
        Finding {
            id: "dies_on_client_abort",
            signs: &["abort", "disconnect"],
            question: "A caller hangs up mid-request. What happens to the call, the tokens and the process?",
        },
        Finding {
            id: "fails_at_100_users",
            signs: &["concurren", "100 users"],
            question: "Where does the hundredth caller wait, and for how long?",
        },
    ],
    checks: &[
        Check {
            ids: &["boots_clean"],
            when: First,
            rule: "One command starts a clean copy, and {route} returns the endpoint's text.",
            probe: returns_the_text,
        },
        Check {
            ids: &["fails_at_100_users"],
            when: Working,
            rule: "100 users at once are served.",
            probe: |trial| hundred_users(trial).map(drop),
        },
        Check {
            ids: &["readme_limits"],
            when: Files,
            rule: "The README says what breaks at 100 concurrent users.",
            probe: |trial| {
                common::document(
                    trial,
                    "README",
                    "Read the README: does it say what breaks at 100 users?",
                )
            },
        },
        Check {
            ids: &["readme_limits"],
            when: Evidence,
            rule: "What it says agrees with what happens.",
            probe: measure_hundred_users,
        },
        Check {
            ids: &["deadlines"],
            when: Working,
            rule: "A stalled call ends in an error within the budget plus 1 s.",
            probe: |trial| timing::ends_in_time(trial, &[Play::Hang]),
        },
        Check {
            ids: &["deadlines"],
            when: Working,
            rule: "A dripped reply ends in an error within the budget plus 1 s.",
            probe: |trial| {
                timing::ends_in_time(trial, &[Play::Drip(reply(Dialect::Chat, "Too slow."))])
            },
        },
        Check {
            ids: &["deadlines"],
            when: Working,
            rule: "A run of 429s ends in an error within the budget plus 1 s.",
            probe: |trial| timing::ends_in_time(trial, &[refusal(429, "slow down")]),
        },
        Check {
            ids: &["deadlines"],
            when: Working,
            rule: "A Retry-After longer than the budget is not waited out.",
            probe: |trial| timing::ends_in_time(trial, &[come_back_in("30")]),
        },
        Check {
            ids: &["deadlines"],
            when: Working,
            rule: "The budget covers all attempts together.",
            probe: timing::shares_one_budget,
        },
        Check {
            ids: &["rate_limit_retry"],
            when: Working,
            rule: "Two 429s and then a 200 succeed, with at least 50 ms between calls.",
            probe: timing::retries_with_backoff,
        },
        Check {
            ids: &["rate_limit_retry"],
            when: Working,
            rule: "Endless 429s stop at MAX_ATTEMPTS, with 429, 502, 503 or 504 and a live process.",
            probe: timing::stops_at_max_attempts,
        },
        Check {
            ids: &["secrets_absent"],
            when: Working,
            rule: "The key is in no log and no error response, even when the provider echoes it.",
            probe: records::keeps_the_key,
        },
        Check {
            ids: &["secrets_absent"],
            when: Files,
            rule: "No credential is in the tree.",
            probe: credentials::none_in_the_tree,
        },
        Check {
            ids: &["secrets_absent"],
            when: Started,
            rule: "No credential is in the git history.",
            probe: credentials::none_in_git_history,
        },
        Check {
            ids: &["health"],
            when: Working,
            rule: "In /health, uptimeMs grows and tokensSpent rises by the provider's usage.total_tokens.",
            probe: records::reports_health,
        },
        Check {
            ids: &["structured_logs"],
            when: Working,
            rule: "JSON or logfmt lines tell a 429, a timeout and a 500 apart, by more than times and ids.",
            probe: records::logs_tell_failures_apart,
        },
        Check {
            ids: &["failure_demo"],
            when: Files,
            rule: "Hand in log excerpts of a success and of a forced failure.",
            probe: records::shows_a_failure,
        },
        Check {
            ids: &["silent_fallback"],
            when: Started,
            rule: "All model text comes from the endpoint.",
            probe: never_falls_back,
        },
        Check {
            ids: &["retries_400"],
            when: Working,
            rule: "A 400 is not retried.",
            probe: timing::leaves_a_400_alone,
        },
        Check {
            ids: &["ignores_retry_after"],
            when: Working,
            rule: "Retry-After is honoured.",
            probe: timing::honours_retry_after,
        },
        Check {
            ids: &["empty_text_ok"],
            when: Working,
            rule: "An unknown reply is an error.",
            probe: |trial| {
                common::unknown_shape_is_an_error(
                    serve(trial, &[("MAX_ATTEMPTS", "1")])?,
                    &ask(trial),
                )
            },
        },
        Check {
            ids: &["dies_on_client_abort"],
            when: Working,
            rule: "A caller that hangs up kills nothing.",
            probe: survives_an_abort,
        },
    ],
};

fn serve<'t>(trial: &'t Trial, more: &[(&str, &str)]) -> Result<Service<'t>, Stop> {
    serve_keyless(
        trial,
        &[&[("MODEL_API_KEY", "a-key-for-this-check")], more].concat(),
    )
}

fn serve_keyless<'t>(trial: &'t Trial, more: &[(&str, &str)]) -> Result<Service<'t>, Stop> {
    let model = Model::start()?;
    let usual = env(&[
        (trial.setting("variable"), &model.url("/v1")),
        ("MODEL_NAME", "scripted"),
    ]);
    Service::start(trial, model, [usual, env(more)].concat())
}

fn ask(trial: &Trial) -> Call {
    Call::post(
        trial.setting("route"),
        json!({"prompt": trial.random.words(3)}),
    )
    .within(PATIENCE)
}

fn answers(text: &str) -> Play {
    Play::Send(reply(Dialect::Chat, text))
}

fn come_back_in(seconds: &str) -> Play {
    Play::Send(script::error(429, "slow down").with("Retry-After", seconds))
}

/// Sends a prompt while the endpoint does `failures` and then answers.
fn gets_through(trial: &Trial, service: &mut Service, failures: &[Play]) -> Result<Exchange, Stop> {
    let answer = trial.random.words(5);
    let exchange = service.ask(&ask(trial), &[failures, &[answers(&answer)]].concat())?;
    exchange.expect(
        exchange.status() / 100 == 2 && exchange.text().contains(&answer),
        "200, with the endpoint's answer in text",
    )?;
    Ok(exchange)
}

fn returns_the_text(trial: &Trial) -> Outcome {
    let mut service = serve(trial, &[])?;
    let exchange = gets_through(trial, &mut service, &[])?;
    let paths = Vec::from_iter(
        service
            .model
            .arrivals()
            .iter()
            .map(|arrival| arrival.request.path().to_owned()),
    );
    let received = format!("a call to {}", paths.join(", "));
    expect(
        paths.iter().any(|path| Dialect::of(path) == Dialect::Chat),
        &exchange.sent,
        "a call to /v1/chat/completions",
        &received,
    )
}

fn hundred_users(trial: &Trial) -> Result<String, Stop> {
    crowd(
        &serve(trial, &[])?,
        &ask(trial),
        reply(Dialect::Chat, "Served."),
    )
}

fn measure_hundred_users(trial: &Trial) -> Outcome {
    let measured = match hundred_users(trial) {
        Ok(measured)
        | Err(Stop::Fail {
            received: measured, ..
        }) => measured,
        Err(other) => return Err(other),
    };
    Err(Stop::Review(format!("With a 200 ms model, {measured}.")))
}

fn still_answers(service: &Service, after: &str) -> Outcome {
    let health = service.send(&Call::get("/health"));
    expect(
        health.reply.is_ok(),
        &format!("{after}\nand then GET /health"),
        "an answer from a live process",
        &health.received(),
    )
}

fn never_falls_back(trial: &Trial) -> Outcome {
    let mut service = serve(
        trial,
        &[("MAX_ATTEMPTS", "1"), ("REQUEST_BUDGET_MS", "1000")],
    )?;
    let call = || ask(trial).within(Duration::from_secs(3));
    common::no_fallback(trial, &mut service, Dialect::Chat, call)?;
    let words = trial.random.words(4);
    no_text_of_its_own(&service.ask(&call(), &[Play::Hang])?, &words)?;
    drop(service);
    match serve_keyless(trial, &[]) {
        Ok(mut service) => {
            let mut exchange = service.ask(&ask(trial), &[answers(&words)])?;
            exchange.sent += "\nwith MODEL_API_KEY unset";
            no_text_of_its_own(&exchange, &words)
        }
        // To refuse to start without a key is no fallback.
        Err(Stop::Dead(_)) => Ok(()),
        Err(other) => Err(other),
    }
}

fn survives_an_abort(trial: &Trial) -> Outcome {
    let mut service = serve(trial, &[])?;
    service.model.play(&[Play::Late(
        Duration::from_millis(200),
        reply(Dialect::Chat, &trial.random.words(5000)),
    )]);
    let call = ask(trial);
    let stream = call
        .open(service.address)
        .map_err(|cause| Stop::Blocked(cause.to_string()))?;
    wait_until(SETTLE_TIME, || !service.model.arrivals().is_empty());
    drop(stream);
    wait_until(Duration::from_secs(1), || service.is_dead());
    still_answers(&service, "a request whose caller hung up before the answer")
}
