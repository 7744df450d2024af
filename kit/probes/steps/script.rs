//! The `script` step: a program of the packet's own judges, and its last line is the outcome.

use super::{ScriptPlan, judge::Scene, subject::has_stack_trace};
use crate::endpoint::mock::Call;
use crate::outcome::{CheckOutcome, NotPassed, fail};
use crate::probes::{exchange::Exchange, trial::Trial};
use crate::text::{clip, quoted};
use serde_json::{Value, json};

pub fn run(trial: &Trial, scene: &mut Scene, plan: &ScriptPlan) -> CheckOutcome {
    let mut env = vec![("SEED".to_owned(), trial.seed.to_string())];
    if scene.program.is_server() {
        let address = scene.program.server()?.address;
        env.push(("BASE_URL".into(), format!("http://{address}")));
    }
    let answer = scene.answers().first();
    if let Some(name) = answer.and_then(|answer| answer.response()?.foreign_encoding()) {
        return Err(NotPassed::Review(format!(
            "The script at line {} was not run, because the response has the encoding {name}.",
            plan.line
        )));
    }
    let stdin = answer.map(Exchange::body).unwrap_or_default();
    let program = &scene.program;
    let calls = [scene.earlier_calls.clone(), program.endpoint.calls()].concat();
    let calls = Value::from_iter(calls.iter().map(as_json)).to_string();
    let words = plan
        .command
        .iter()
        .map(|word| quoted(&program.values.word(word)));
    let command = Vec::from_iter(words).join(" ");
    let script = format!(r#"export CALLS="$HOME/calls.json"; exec {command} <"$HOME/stdin""#);
    let files = [("calls.json", calls.as_str()), ("stdin", &stdin)];
    let process = program
        .work_dir
        .spawn_judge(trial.packet_copy, &script, &env, &files)?;
    let output = process.end_within(plan.timeout);

    let name = format!("the script {} (line {})", clip(&command, 200), plan.line);
    scene.tell(name.clone());
    scene.program.note_time(false);
    let last_line = output
        .stdout
        .trim_end()
        .lines()
        .last()
        .unwrap_or_default()
        .trim();
    let (word, why) = last_line.split_once(':').unwrap_or_default();
    // An author may well exit 1 after a fail, so that alone is no crash.
    let fault = match (output.status, output.code(), word) {
        (None, ..) => format!("did not end within {} ms", plan.timeout.as_millis()),
        (_, Some(0), _) if last_line == "pass" => return Ok(()),
        (_, None, _) => "crashed".into(),
        (_, Some(code), _) if code > 1 || (code == 1 && has_stack_trace(&output)) => {
            "crashed".into()
        }
        (.., "fail") => {
            let expected = format!("{name} passes it");
            return Err(fail(&scene.sent(), &expected, &clip(why.trim(), 2000)));
        }
        (.., "review") => return Err(NotPassed::Review(clip(why.trim(), 2000))),
        _ => "must end in fail: WHY or review: WHY, or in pass and exit 0".into(),
    };
    Err(NotPassed::Trouble(format!(
        "{name} {fault}, which is no fault of the submission: {}",
        output.summary()
    )))
}

fn as_json(call: &Call) -> Value {
    let request = &call.request;
    let headers = request
        .fields
        .iter()
        .map(|(name, _)| (name.clone(), request.joined_field(name)));
    json!({
        "path": request.path(),
        "headers": Value::from_iter(headers),
        "body": request.try_json().unwrap_or_else(|| request.text().into()),
    })
}
