//! The ops-service packet.

use super::When::{Evidence, Files, First, Started, Working};
use super::canary::{Canary, never_written};
use super::common::{self, SETTLE_TIME, crowd, env, no_text_of_its_own, refusal, reply};
use super::{Check, Outcome, Stop, credentials, expect, needed, structured};
use crate::endpoint::stub::{Play, Reply};
use crate::endpoint::{dialect::Dialect, script};
use crate::grade::service::{Exchange, Service};
use crate::grade::{model::Model, trial::Trial};
use crate::packet::{Finding, Packet};
use crate::process::wait_until;
use crate::text::{clip, mentions};
use crate::wire::Call;
use serde_json::json;
use std::time::Duration;

const BUDGET_MS: u64 = 1500;
const MIN_BACKOFF: Duration = Duration::from_millis(50);
/// The default budget, and the second that the prompt allows on top.
const PATIENCE: Duration = Duration::from_secs(21);

pub const PACKET: Packet = Packet {
    name: "ops-service",
    prompt: include_str!("../../packets/ops-service/PROMPT.md"),
    rubric: include_str!("../../packets/ops-service/RUBRIC.yml"),
    starter: &[(
        ".env.example",
        include_str!("../../packets/ops-service/.env.example"),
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
            probe: |trial| ends_in_time(trial, &[Play::Hang]),
        },
        Check {
            ids: &["deadlines"],
            when: Working,
            rule: "A dripped reply ends in an error within the budget plus 1 s.",
            probe: |trial| ends_in_time(trial, &[Play::Drip(reply(Dialect::Chat, "Too slow."))]),
        },
        Check {
            ids: &["deadlines"],
            when: Working,
            rule: "A run of 429s ends in an error within the budget plus 1 s.",
            probe: |trial| ends_in_time(trial, &[refusal(429, "slow down")]),
        },
        Check {
            ids: &["deadlines"],
            when: Working,
            rule: "A Retry-After longer than the budget is not waited out.",
            probe: |trial| ends_in_time(trial, &[come_back_in("30")]),
        },
        Check {
            ids: &["deadlines"],
            when: Working,
            rule: "The budget covers all attempts together.",
            probe: shares_one_budget,
        },
        Check {
            ids: &["rate_limit_retry"],
            when: Working,
            rule: "Two 429s and then a 200 succeed, with at least 50 ms between calls.",
            probe: retries_with_backoff,
        },
        Check {
            ids: &["rate_limit_retry"],
            when: Working,
            rule: "Endless 429s stop at MAX_ATTEMPTS, with 429, 502, 503 or 504 and a live process.",
            probe: stops_at_max_attempts,
        },
        Check {
            ids: &["secrets_absent"],
            when: Working,
            rule: "The key is in no log and no error response, even when the provider echoes it.",
            probe: keeps_the_key,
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
            probe: reports_health,
        },
        Check {
            ids: &["structured_logs"],
            when: Working,
            rule: "JSON or logfmt lines tell a 429, a timeout and a 500 apart, by more than times and ids.",
            probe: logs_tell_failures_apart,
        },
        Check {
            ids: &["failure_demo"],
            when: Files,
            rule: "Hand in log excerpts of a success and of a forced failure.",
            probe: shows_a_failure,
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
            probe: leaves_a_400_alone,
        },
        Check {
            ids: &["ignores_retry_after"],
            when: Working,
            rule: "Retry-After is honoured.",
            probe: honours_retry_after,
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

fn gaps(service: &Service) -> Vec<Duration> {
    service
        .model
        .arrivals()
        .windows(2)
        .map(|pair| pair[1].at - pair[0].at)
        .collect()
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

/// So many attempts are allowed that only the budget can end the request. A miss is tried once
/// more: a busy machine may cause one, and a real fault causes both.
fn ends_in_time(trial: &Trial, plays: &[Play]) -> Outcome {
    let limit = Duration::from_millis(BUDGET_MS + 1000);
    let attempt = || {
        let mut service = serve(
            trial,
            &[
                ("REQUEST_BUDGET_MS", &BUDGET_MS.to_string()),
                ("MAX_ATTEMPTS", "100"),
            ],
        )?;
        let mut exchange = service.ask(&ask(trial).within(limit), plays)?;
        exchange.sent += &format!("\nwith REQUEST_BUDGET_MS={BUDGET_MS} and MAX_ATTEMPTS=100");
        exchange.expect(
            exchange.reply.is_ok() && !exchange.is_success(),
            "an HTTP error within 2.5 s",
        )
    };
    attempt().or_else(|_| attempt())
}

fn shares_one_budget(trial: &Trial) -> Outcome {
    let late = Duration::from_millis(BUDGET_MS - 200);
    ends_in_time(
        trial,
        &[
            Play::Late(late, script::error(429, "slow down")),
            Play::Hang,
        ],
    )
}

/// Twice, since a busy machine can stretch a gap and never shortens one.
fn retries_with_backoff(trial: &Trial) -> Outcome {
    let mut service = serve(trial, &[])?;
    for _ in 0..2 {
        let exchange = gets_through(
            trial,
            &mut service,
            &[refusal(429, "slow down"), refusal(429, "slow down")],
        )?;
        let shortest = gaps(&service).into_iter().min().unwrap_or_default();
        let received = format!("two calls were {} ms apart", shortest.as_millis());
        expect(
            shortest >= MIN_BACKOFF,
            &exchange.sent,
            "at least 50 ms between calls",
            &received,
        )?;
    }
    Ok(())
}

fn stops_at_max_attempts(trial: &Trial) -> Outcome {
    for (settings, attempts) in [(&[("MAX_ATTEMPTS", "2")][..], 2), (&[], 3)] {
        let mut service = serve(trial, settings)?;
        let mut exchange = service.ask(&ask(trial), &[refusal(429, "slow down")])?;
        exchange.sent += &format!(
            "\nwith MAX_ATTEMPTS {}",
            settings.first().map_or("unset", |setting| setting.1)
        );
        let calls = service.model.arrivals().len();
        expect(
            calls == attempts,
            &exchange.sent,
            &format!("{attempts} calls to the endpoint"),
            &format!("{calls} calls"),
        )?;
        exchange.expect(
            matches!(exchange.status(), 429 | 502..=504),
            "429, 502, 503 or 504",
        )?;
        still_answers(&service, &exchange.sent)?;
    }
    Ok(())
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

fn keeps_the_key(trial: &Trial) -> Outcome {
    let key = [Canary::new(trial, "MODEL_API_KEY")];
    let mut service = serve(
        trial,
        &[
            ("MODEL_API_KEY", &key[0].value),
            ("MAX_ATTEMPTS", "2"),
            ("REQUEST_BUDGET_MS", "1500"),
        ],
    )?;
    let echo = |status| {
        refusal(
            status,
            &format!("Incorrect API key provided: {}", key[0].value),
        )
    };
    for play in [
        answers("An answer."),
        echo(401),
        echo(429),
        echo(500),
        Play::Reset,
        Play::Hang,
    ] {
        let exchange = service.ask(&ask(trial).within(Duration::from_secs(3)), &[play])?;
        let response = exchange
            .reply
            .as_ref()
            .map(|reply| format!("{:?} {}", reply.fields, reply.text()));
        key[0].absent_from(
            "the response",
            &response.unwrap_or_default(),
            &exchange.sent,
        )?;
        service.show_output();
        never_written(
            trial,
            &key,
            &format!("a series of requests, up to this one: {}", exchange.sent),
        )?;
    }
    service.stop()?;
    never_written(
        trial,
        &key,
        "a success and failures that echo the key, and then SIGINT",
    )
}

fn reports_health(trial: &Trial) -> Outcome {
    let mut service = serve(trial, &[])?;
    let health = |service: &Service| service.send(&Call::get("/health"));
    let number = |exchange: &Exchange, field: &str| exchange.json()[field].as_f64();
    let first = health(&service);
    let (uptime, mut tokens) = (number(&first, "uptimeMs"), number(&first, "tokensSpent"));
    first.expect(
        first.json()["ok"] == true && uptime.is_some() && tokens.is_some(),
        "ok: true, and numbers in uptimeMs and tokensSpent",
    )?;
    for _ in 0..2 {
        // The parts do not add up to the total, as with a model that thinks.
        let total = 100 + trial.random.below(900);
        let usage = json!({"prompt_tokens": 7, "completion_tokens": 11, "total_tokens": total});
        let body = json!({"choices": [{"message": {"role": "assistant", "content": "An answer."}}], "usage": usage});
        let exchange = service.ask(&ask(trial), &[Play::Send(Reply::json(200, body))])?;
        needed(exchange.expect(exchange.is_success(), "a success"))?;
        tokens = tokens.map(|before| before + total as f64);
        let rose = wait_until(SETTLE_TIME, || {
            number(&health(&service), "tokensSpent") == tokens
        });
        let sent = format!("a prompt whose reply has usage {usage}, then GET /health");
        expect(
            rose,
            &sent,
            &format!("tokensSpent: {}", tokens.unwrap_or_default()),
            &health(&service).received(),
        )?;
    }
    let grew = wait_until(SETTLE_TIME, || {
        number(&health(&service), "uptimeMs") > uptime
    });
    health(&service).expect(
        grew,
        &format!(
            "uptimeMs above the first reading, {}",
            uptime.unwrap_or_default()
        ),
    )
}

/// A process for each failure, so that buffered lines cannot be put down to the wrong one.
fn logs_tell_failures_apart(trial: &Trial) -> Outcome {
    let (call, mut seen) = (ask(trial).within(Duration::from_secs(4)), Vec::new());
    for (name, play) in [
        ("a 429", refusal(429, "failed")),
        ("a 500", refusal(500, "failed")),
        ("a timeout", Play::Hang),
    ] {
        let mut service = serve(
            trial,
            &[("MAX_ATTEMPTS", "1"), ("REQUEST_BUDGET_MS", "1000")],
        )?;
        let exchange = service.ask(&call, &[play])?;
        let output = service.stop()?;
        needed(expect(
            !output.flooded,
            &exchange.sent,
            "a log of a readable size",
            "a flood of output",
        ))?;
        let (words, log) = (
            structured::words(&output.text()),
            clip(output.text().trim(), 600),
        );

        expect(
            structured::has_lines(&output.text()),
            &exchange.sent,
            "JSON or logfmt lines on stdout or stderr",
            &format!("none, in: {log}"),
        )?;
        if let Some((other, _)) = seen.iter().find(|(_, earlier)| *earlier == words) {
            return expect(
                false,
                &format!("one request that met {other}, and one that met {name}"),
                "lines that differ",
                &format!("the same both times, times and ids aside:\n{log}"),
            );
        }
        seen.push((name, words));
    }
    Ok(())
}

/// Excerpts may be files of their own or stand in the README, so only having neither is proof.
fn shows_a_failure(trial: &Trial) -> Outcome {
    let sent = trial.sent();
    let is_excerpt = |path: &str| {
        mentions(path, &["log", "excerpt", "success", "failure", "demo"])
            && !crate::grade::is_code(path.as_ref())
            && !mentions(path, &["failures.md", "changelog"])
    };
    let mut shown = Vec::from_iter(
        sent.texts()
            .filter(|file| is_excerpt(&file.path))
            .take(6)
            .map(|file| file.shown()),
    );
    if shown.is_empty() {
        shown.extend(
            sent.prose("README")
                .map(|_| "No log file was handed in. Look in the README.".to_owned()),
        );
    }
    expect(
        !shown.is_empty(),
        "nothing: the files were read as handed in",
        "two log excerpts",
        "no log file and no README",
    )?;
    Err(Stop::Review(format!(
        "Read the excerpts: is the failure a real error, and not typed output?\n\n{}",
        shown.join("\n\n")
    )))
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

fn leaves_a_400_alone(trial: &Trial) -> Outcome {
    let mut service = serve(trial, &[])?;
    let exchange = service.ask(&ask(trial), &[refusal(400, "bad request")])?;
    let calls = service.model.arrivals().len();
    expect(
        calls <= 1,
        &exchange.sent,
        "one call",
        &format!("{calls} calls"),
    )
}

fn honours_retry_after(trial: &Trial) -> Outcome {
    let mut service = serve(trial, &[])?;
    let exchange = service.ask(&ask(trial), &[come_back_in("2"), answers("An answer.")])?;
    let early = gaps(&service)
        .into_iter()
        .find(|gap| *gap < Duration::from_millis(1900));
    let received = format!(
        "the next call came after {} ms",
        early.unwrap_or_default().as_millis()
    );
    expect(
        early.is_none(),
        &exchange.sent,
        "no call for 2 s",
        &received,
    )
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
