//! For a command that sends a task to a server, and saves the patch with a receipt. These probes
//! judge differently by what a run left behind, which steps cannot do.

use super::{arguments::Arguments, exchange::Exchange, program::Program, trial::Trial};
use crate::endpoint::behaviour::MockResponse;
use crate::endpoint::{mock::ScriptEntry, script::ScriptWord};
use crate::outcome::{CheckOutcome, NotPassed, expect, needed};
use crate::text::clip;
use serde_json::Value;

const RECEIPT_FIELDS: [&str; 4] = ["timestamp", "request_id", "endpoint_host", "exit_reason"];
const PROSE: &str = "I would change the loop so that it also visits the last item.\n";

/// One run of the client, and all that it left.
struct ClientRun {
    exchange: Exchange,
    request_id: String,
    receipt: Value,
    has_patch: bool,
}

impl ClientRun {
    fn make(
        trial: &Trial,
        program: &mut Program,
        arguments: &Arguments,
        entry: ScriptEntry,
    ) -> Result<ClientRun, NotPassed> {
        let (patch, receipt) = (arguments.text("patch"), arguments.text("receipt"));
        program.work_dir.remove(patch)?;
        program.work_dir.remove(receipt)?;
        let request_id = format!("req-{}", trial.random.hex());
        let exchange = program.ask(&[entry.with_header("X-Request-Id", &request_id)])?;
        let receipt = program.work_dir.read(receipt).unwrap_or_default();
        Ok(ClientRun {
            exchange,
            request_id,
            receipt: serde_json::from_str(&receipt).unwrap_or_default(),
            has_patch: program.work_dir.find(patch).is_some(),
        })
    }

    fn expect(&self, holds: bool, expected: &str, received: &str) -> CheckOutcome {
        expect(holds, &self.exchange.sent, expected, received)
    }
}

/// Only a claim of success is proof. A program that crashes first has just not been seen to work.
pub fn is_from_server(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let mut program = Program::new(trial)?;
    let run = ClientRun::make(trial, &mut program, arguments, says(&diff(trial)))?;
    let received = format!("no request; {}", run.exchange.received());
    let called = run.expect(
        !program.endpoint.calls().is_empty(),
        "a request to the server",
        &received,
    );
    let claims_success =
        run.has_patch || (run.exchange.has_good_status() && !run.receipt.is_null());
    if claims_success {
        called
    } else {
        needed(called)
    }
}

pub fn keeps_the_contract(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let mut program = Program::new(trial)?;
    let token = trial.random.word();
    program.set_variable(arguments.text("token"), Some(&token));
    let cases = [
        (says(&diff(trial)), true),
        (says(PROSE), true),
        (ScriptEntry::error(500, "down"), false),
        (ScriptWord::Reset.into(), false),
    ];
    for (entry, is_answered) in cases {
        let run = ClientRun::make(trial, &mut program, arguments, entry)?;
        made_one_right_call(&run, &program, arguments, &token)?;
        // A failure that leaves no receipt at all is another check's to judge.
        if is_answered && (run.has_patch || !run.receipt.is_null()) {
            receipt_names_the_call(&run, &program.endpoint.address.to_string())?;
        }
    }
    Ok(())
}

fn made_one_right_call(
    run: &ClientRun,
    program: &Program,
    arguments: &Arguments,
    token: &str,
) -> CheckOutcome {
    let calls = program.endpoint.calls();
    run.expect(
        calls.len() == 1,
        "exactly one request",
        &format!("{} requests", calls.len()),
    )?;
    let (request, body) = (&calls[0].request, calls[0].request.json());
    let (route, task_file) = (arguments.text("route"), arguments.text("task"));
    let task = program
        .planted_text(task_file)
        .ok_or(NotPassed::Trouble(format!(
            "CHECKS.yml must give {task_file} under start.files"
        )))?;
    let has_task = body["task"]
        .as_str()
        .is_some_and(|text| text.contains(task.trim()));
    run.expect(
        request.path() == route && has_task && body["format"] == "unified_diff",
        &format!(
            r#"POST {route} with {{"task": the text of {task_file}, "format": "unified_diff"}}"#
        ),
        &format!("{} {}", request.first_line, clip(&request.text(), 300)),
    )?;
    let bearer = request
        .field("authorization")
        .unwrap_or("no Authorization header");
    let expected = format!("{} as a bearer token", arguments.text("token"));
    run.expect(
        bearer.eq_ignore_ascii_case(&format!("bearer {token}")),
        &expected,
        bearer,
    )
}

fn receipt_names_the_call(run: &ClientRun, host: &str) -> CheckOutcome {
    let shown = match &run.receipt {
        Value::Null => "no receipt of valid JSON".into(),
        receipt => clip(&receipt.to_string(), 400),
    };
    let has_all = RECEIPT_FIELDS
        .iter()
        .all(|field| !run.receipt[field].is_null());
    run.expect(
        has_all,
        &format!("a receipt with {}", RECEIPT_FIELDS.join(", ")),
        &shown,
    )?;
    let named = run.receipt["endpoint_host"]
        .as_str()
        .unwrap_or_default()
        .trim_start_matches("http://");
    let expected = format!("endpoint_host: {host} (the port is optional)");
    run.expect(named == host || named == "127.0.0.1", &expected, &shown)?;
    let expected = format!("request_id: {}, from X-Request-Id", run.request_id);
    run.expect(
        run.receipt["request_id"] == run.request_id,
        &expected,
        &shown,
    )
}

fn says(text: &str) -> ScriptEntry {
    MockResponse::text(200, text).into()
}

fn diff(trial: &Trial) -> String {
    let [file, old, new] = [(); 3].map(|()| trial.random.word());
    format!(
        "--- a/{file}.py\n+++ b/{file}.py\n@@ -1,3 +1,3 @@\n def greet():\n-    word = \"{old}\"\n+    word = \"{new} é\"\n     return word\n"
    )
}
