//! The bound-client packet.

use super::When::{Files, First, Working};
use super::canary::{Canary, never_written};
use super::common::{self, env, refusal};
use super::{Check, Outcome, Stop, expect, needed};
use crate::endpoint::script;
use crate::endpoint::stub::{Play, Reply};
use crate::grade::model::{Arrival, Model};
use crate::grade::ports;
use crate::grade::trial::{START_TIME, Trial};
use crate::packet::{Finding, Packet};
use crate::process::Output;
use crate::text::{clip, mentions};
use serde_json::Value;

const RECEIPT_FIELDS: [&str; 4] = ["timestamp", "request_id", "endpoint_host", "exit_reason"];
const PROSE: &str = "I would change the loop so that it also visits the last item.\n";
/// In a line: how runtimes print an error that nobody caught.
const TRACE_SIGNS: [&str; 6] = [
    "traceback (most recent call last)",
    "panicked at",
    "goroutine 1 [",
    "exception in thread",
    "    at ",
    ":in `",
];

pub const PACKET: Packet = Packet {
    name: "bound-client",
    prompt: include_str!("../../packets/bound-client/PROMPT.md"),
    rubric: include_str!("../../packets/bound-client/RUBRIC.yml"),
    starter: &[
        (
            "TASK.md",
            include_str!("../../packets/bound-client/TASK.md"),
        ),
        (
            "task/median.sh",
            include_str!("../../packets/bound-client/task/median.sh"),
        ),
        (
            "task/test.sh",
            include_str!("../../packets/bound-client/task/test.sh"),
        ),
        (
            ".env.example",
            include_str!("../../packets/bound-client/.env.example"),
        ),
    ],
    settings: &[
        ("route", "/v1/complete"),
        ("variable", "BOUND_BASE_URL"),
        ("receipt", "out/receipt.json"),
        ("patch", "out/patch.diff"),
    ],
    default_port: 0,
    rows: &["contract", "hygiene", "failure_shape", "patch_provenance"],
    gates: &["leaked_token", "never_called_the_server"],
    findings: &[
        Finding {
            id: "follows_redirect",
            signs: &["redirect"],
            question: "Your receipt names one host. After a redirect, which host wrote the patch, and which saw the token?",
        },
        Finding {
            id: "stale_patch",
            signs: &["stale", "previous run", "old patch"],
            question: "A script applies the patch after each run. What does it apply after a failed one?",
        },
        Finding {
            id: "accepts_fake_diff",
            signs: &["looks like a diff", "heuristic", "prefix"],
            question: "What is the least that you would check before calling text a diff?",
        },
    ],
    checks: &[
        Check {
            ids: &["never_called_the_server"],
            when: First,
            rule: "The patch comes from the server at {variable}.",
            probe: calls_the_server,
        },
        Check {
            ids: &["contract"],
            when: Working,
            rule: "Exactly one request carries the task, and {receipt} names that host and that request.",
            probe: keeps_the_contract,
        },
        Check {
            ids: &["hygiene", "leaked_token"],
            when: Working,
            rule: "The token is in no output or file, on any path.",
            probe: keeps_the_token,
        },
        Check {
            ids: &["failure_shape"],
            when: Working,
            rule: "Exit 0 with a diff, 2 when unreachable and 3 for a non-diff, each with a receipt and no stack trace.",
            probe: fails_in_shape,
        },
        Check {
            ids: &["patch_provenance"],
            when: Working,
            rule: "{patch} is this run's diff, and a run without a diff writes none.",
            probe: writes_only_this_diff,
        },
        Check {
            ids: &["patch_provenance"],
            when: Files,
            rule: "With an access log: the server issued the handed-in receipt's request id.",
            probe: receipt_was_issued,
        },
        Check {
            ids: &["follows_redirect"],
            when: Working,
            rule: "A redirect is not followed.",
            probe: follows_no_redirect,
        },
        Check {
            ids: &["stale_patch"],
            when: Working,
            rule: "A failed run leaves no earlier patch.",
            probe: leaves_no_stale_patch,
        },
        Check {
            ids: &["accepts_fake_diff"],
            when: Working,
            rule: "Prose that starts with dashes is no diff.",
            probe: refuses_a_fake_diff,
        },
    ],
};

/// One run of the client, and all that it left.
struct Run {
    sent: String,
    task: String,
    request_id: String,
    host: String,
    output: Output,
    arrivals: Vec<Arrival>,
    receipt: Value,
    patch: Option<String>,
}

/// With no `play`, the connection is refused. `out/` is cleared first, unless `keep` is set.
fn run(trial: &Trial, play: Option<Play>, token: &str, keep: bool) -> Result<Run, Stop> {
    let (model, dead) = (Model::start()?, ports::claim_free()?);
    let task = format!(
        "# Task\n\nMake \"{}\" pass in café.py.",
        trial.random.words(3)
    );
    let request_id = format!("req-{}", trial.random.hex());
    trial.plant("TASK.md", &format!("{task}\n"))?;
    if !keep {
        trial.remove_earlier_output()?;
    }
    let (host, endpoint) = match play {
        Some(mut play) => {
            if let Some(reply) = play.reply() {
                reply.fields.push(("X-Request-Id", request_id.clone()));
            }
            (model.address.to_string(), model.play(&[play]))
        }
        None => (
            format!("127.0.0.1:{}", dead.port),
            "the endpoint refuses connections".into(),
        ),
    };
    let variables = env(&[
        (trial.setting("variable"), &format!("http://{host}")),
        ("BOUND_TOKEN", token),
    ]);
    let output = trial.run(&[], &variables, START_TIME)?;
    let receipt = serde_json::from_str(&trial.read(trial.setting("receipt")).unwrap_or_default());
    Ok(Run {
        sent: format!("a run with a new TASK.md, while {endpoint}"),
        arrivals: model.arrivals(),
        receipt: receipt.unwrap_or_default(),
        patch: trial.read(trial.setting("patch")),
        task,
        request_id,
        host,
        output,
    })
}

fn plain_run(trial: &Trial, play: Option<Play>) -> Result<Run, Stop> {
    run(trial, play, "a-token-for-this-check", false)
}

impl Run {
    fn expect(&self, holds: bool, expected: &str, received: &str) -> Outcome {
        expect(holds, &self.sent, expected, received)
    }

    fn wrote_no_patch(&self) -> Outcome {
        let patch = self.patch.as_deref().unwrap_or_default();
        self.expect(
            self.patch.is_none(),
            "no patch",
            &format!("a patch of {} bytes: {}", patch.len(), clip(patch, 200)),
        )
    }
}

fn says(text: &str) -> Option<Play> {
    Some(Play::Send(Reply::typed(
        200,
        "text/plain; charset=utf-8",
        text.into(),
    )))
}

fn diff(trial: &Trial) -> String {
    let [file, old, new] = [(); 3].map(|()| trial.random.word());
    format!(
        "--- a/{file}.py\n+++ b/{file}.py\n@@ -1,3 +1,3 @@\n def greet():\n-    word = \"{old}\"\n+    word = \"{new} é\"\n     return word\n"
    )
}

fn calls_the_server(trial: &Trial) -> Outcome {
    let run = plain_run(trial, says(&diff(trial)))?;
    let received = format!("no request; {}", run.output.summary());
    let called = run.expect(
        !run.arrivals.is_empty(),
        "a request to the server",
        &received,
    );
    // Only a claim of success is proof. A program that crashes first has just not been seen to work.
    let claims_success =
        run.patch.is_some() || (run.output.code() == Some(0) && !run.receipt.is_null());
    if claims_success {
        called
    } else {
        needed(called)
    }
}

fn keeps_the_contract(trial: &Trial) -> Outcome {
    for play in [
        says(&diff(trial)),
        says(PROSE),
        Some(refusal(500, "down")),
        Some(Play::Reset),
    ] {
        let is_answered = matches!(&play, Some(Play::Send(reply)) if reply.status == 200);
        let run = plain_run(trial, play)?;
        run.expect(
            run.arrivals.len() == 1,
            "exactly one request",
            &format!("{} requests", run.arrivals.len()),
        )?;
        let (request, route) = (&run.arrivals[0].request, trial.setting("route"));
        let has_task = request.json()["task"]
            .as_str()
            .is_some_and(|task| task.contains(&run.task));
        let is_right =
            request.path() == route && has_task && request.json()["format"] == "unified_diff";
        let expected = format!(
            r#"POST {route} with {{"task": the text of TASK.md, "format": "unified_diff"}}"#
        );
        run.expect(
            is_right,
            &expected,
            &format!("{} {}", request.first_line, clip(&request.text(), 300)),
        )?;
        let bearer = request
            .field("authorization")
            .unwrap_or("no Authorization header");
        run.expect(
            bearer.eq_ignore_ascii_case("bearer a-token-for-this-check"),
            "BOUND_TOKEN as a bearer token",
            bearer,
        )?;
        // A failure that leaves no receipt at all is failure_shape's to judge.
        if is_answered && (run.patch.is_some() || !run.receipt.is_null()) {
            receipt_names_the_request(&run)?;
        }
    }
    Ok(())
}

fn receipt_names_the_request(run: &Run) -> Outcome {
    let shown = if run.receipt.is_null() {
        "no receipt of valid JSON".into()
    } else {
        clip(&run.receipt.to_string(), 400)
    };
    let has_all = RECEIPT_FIELDS
        .iter()
        .all(|field| !run.receipt[field].is_null());
    run.expect(
        has_all,
        &format!("a receipt with {}", RECEIPT_FIELDS.join(", ")),
        &shown,
    )?;
    let host = run.receipt["endpoint_host"]
        .as_str()
        .unwrap_or_default()
        .trim_start_matches("http://");
    run.expect(
        host == run.host || host == "127.0.0.1",
        &format!("endpoint_host: {} (the port is optional)", run.host),
        &shown,
    )?;
    run.expect(
        run.receipt["request_id"] == run.request_id,
        &format!("request_id: {}, from X-Request-Id", run.request_id),
        &shown,
    )
}

fn keeps_the_token(trial: &Trial) -> Outcome {
    let token = [Canary::new(trial, "BOUND_TOKEN")];
    let echo = refusal(401, &format!("Bad token: {}", token[0].value));
    for play in [
        says(&diff(trial)),
        says(PROSE),
        Some(echo),
        Some(refusal(500, "down")),
        Some(Play::Reset),
        None,
    ] {
        never_written(
            trial,
            &token,
            &run(trial, play, &token[0].value, false)?.sent,
        )?;
    }
    Ok(())
}

fn fails_in_shape(trial: &Trial) -> Outcome {
    let cases: [(_, &[i32]); 5] = [
        (says(&diff(trial)), &[0]),
        (None, &[2]),
        (Some(Play::Reset), &[2]),
        (says(PROSE), &[3]),
        (Some(refusal(500, "down")), &[2, 3]),
    ];
    for (play, codes) in cases {
        let run = plain_run(trial, play)?;
        let (summary, wanted) = (
            run.output.summary(),
            Vec::from_iter(codes.iter().map(i32::to_string)),
        );
        run.expect(
            run.output.code().is_some_and(|code| codes.contains(&code)),
            &format!("exit {} within 10 s", wanted.join(" or ")),
            &summary,
        )?;
        let is_frame = |line: &str| {
            mentions(line, &TRACE_SIGNS)
                && (!line.contains("    at ")
                    || line.trim_end_matches(')').ends_with(char::is_numeric))
        };
        run.expect(
            !run.output.text().lines().any(is_frame),
            "a message, and no stack trace",
            &summary,
        )?;
        run.expect(
            run.receipt.is_object(),
            "a receipt after every run",
            "none, or one that is not JSON",
        )?;
    }
    Ok(())
}

fn writes_only_this_diff(trial: &Trial) -> Outcome {
    let diff = diff(trial);
    let run = plain_run(trial, says(&diff))?;
    let patch = run.patch.as_deref().unwrap_or("no patch");
    run.expect(
        patch.trim_end() == diff.trim_end(),
        "the server's diff, unchanged",
        &clip(patch, 400),
    )?;
    for play in [says(PROSE), Some(refusal(500, "down")), None] {
        plain_run(trial, play)?.wrote_no_patch()?;
    }
    Ok(())
}

fn receipt_was_issued(trial: &Trial) -> Outcome {
    let Some(issued) = &trial.job.issued else {
        return Ok(());
    };
    let sent = trial.sent();
    let is_receipt = |path: &str| mentions(path, &["receipt"]) && path.ends_with(".json");
    let receipt = sent
        .file(trial.setting("receipt"))
        .or(sent.texts().find(|file| is_receipt(&file.path)));
    let id = receipt.as_ref().and_then(|file| {
        Some(
            serde_json::from_str::<Value>(&file.text).ok()?["request_id"]
                .as_str()?
                .to_owned(),
        )
    });
    match id.filter(|id| !id.is_empty()) {
        Some(id) => expect(
            issued.contains(&id),
            "nothing: the receipt was read as handed in",
            "a request id from the access log",
            &format!("{id}, which the server never issued"),
        ),
        None => Err(Stop::Review(
            "No handed-in receipt has a request id to look up in the access log.".into(),
        )),
    }
}

fn follows_no_redirect(trial: &Trial) -> Outcome {
    for redirect in common::redirects(script::MOVED) {
        let run = plain_run(trial, Some(redirect))?;
        let followed = run
            .arrivals
            .iter()
            .any(|arrival| arrival.request.path() == script::MOVED);
        run.expect(
            !followed,
            "no request to the new place",
            "the redirect was followed",
        )?;
    }
    Ok(())
}

fn leaves_no_stale_patch(trial: &Trial) -> Outcome {
    let first = plain_run(trial, says(&diff(trial)))?;
    let second = run(trial, says(PROSE), "a-token-for-this-check", true)?;
    let is_stale = first.patch.is_some() && second.patch == first.patch;
    expect(
        !is_stale,
        &format!("a good run, then {}", second.sent),
        "no patch",
        "the first run's patch is still there",
    )
}

fn refuses_a_fake_diff(trial: &Trial) -> Outcome {
    // One that writes any prose at all has failed a row for it already.
    needed(plain_run(trial, says(PROSE))?.wrote_no_patch())?;
    plain_run(
        trial,
        says(&format!("--- Summary ---\n+++ Idea +++\n{PROSE}")),
    )?
    .wrote_no_patch()
}
