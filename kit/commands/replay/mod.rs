//! `takehome replay`: each packet's sample, run for real against the local endpoint, then graded.

mod transcript;

use super::{Quit, args::Args};
use crate::packet::{Packet, built_in, files::NamedFile};
use crate::text;
use transcript::Transcript;

struct Replay {
    packet: &'static str,
    binary: &'static str,
    /// What the sample hands in besides its source, which this program must not hold.
    files: &'static [(&'static str, &'static str)],
    steps: fn(&mut Transcript) -> Result<(), String>,
}

const REPLAYS: [Replay; 5] = [
    Replay {
        packet: "quote-proxy",
        binary: "quote-proxy",
        files: &[
            ("FAILURES.md", include_str!("../../../FAILURES.md")),
            ("smollm2.jsonl", include_str!("smollm2.jsonl")),
        ],
        steps: quote_proxy,
    },
    Replay {
        packet: "ops-service",
        binary: "ops-service",
        files: &[
            (
                "README.md",
                include_str!("../../../packets/ops-service/sample_solution/README.md"),
            ),
            (
                "success.log",
                include_str!("../../../packets/ops-service/sample_solution/success.log"),
            ),
            (
                "failure.log",
                include_str!("../../../packets/ops-service/sample_solution/failure.log"),
            ),
        ],
        steps: ops_service,
    },
    Replay {
        packet: "bound-client",
        binary: "bound-client",
        files: &[],
        steps: bound_client,
    },
    Replay {
        packet: "status-budget",
        binary: "status-service",
        files: &[
            (
                "status_note.md",
                include_str!("../../../packets/status-budget/sample_solution/status_note.md"),
            ),
            (
                "teardown.log",
                include_str!("../../../packets/status-budget/sample_solution/teardown.log"),
            ),
        ],
        steps: status_budget,
    },
    Replay {
        packet: "scorecard",
        binary: "scorecard",
        files: &[
            (
                "README.md",
                include_str!("../../../packets/scorecard/sample_solution/README.md"),
            ),
            (
                "fixtures/tasks.jsonl",
                include_str!("../../../packets/scorecard/sample_solution/fixtures/tasks.jsonl"),
            ),
        ],
        steps: scorecard,
    },
];

pub fn command(args: &Args) -> Result<u8, Quit> {
    let packet = built_in::files(args.operand()?)
        .and_then(Packet::load)
        .map_err(Quit::Usage)?;
    let replay = REPLAYS.iter().find(|replay| replay.packet == packet.name());
    let replay = replay.expect("each packet has a replay");
    let own = std::env::current_exe()
        .map_err(|cause| Quit::Trouble(format!("cannot find myself: {cause}")))?;
    let sample = own.with_file_name(replay.binary);
    if !sample.is_file() {
        return Err(Quit::Trouble(format!(
            "{} is missing: build it with cargo build --bins",
            sample.display()
        )));
    }
    let mut files = packet.files.starter.clone();
    for (path, text) in replay.files {
        files.retain(|starter| starter.path.as_os_str() != *path);
        files.push(NamedFile::of_text(path, text));
    }
    let mut transcript = Transcript::new(&own.with_file_name(""), &files).map_err(Quit::Trouble)?;
    text::say(&format!(
        "# The {} sample, running now in a scratch folder, with no network.",
        packet.name()
    ));
    text::say(
        "# No model is running: each endpoint's first line says where its answers come from.",
    );
    let shown = (replay.steps)(&mut transcript).and_then(|()| {
        transcript
            .heading("The score: the rubric is executed against this sample as against anyone's.");
        // These quotes are for the step's shell. `--run` takes a lone path as it is.
        transcript.run(
            &format!(
                "takehome grade . --packet {} --sandbox auto --run {}",
                packet.name(),
                text::quoted(&sample.to_string_lossy())
            ),
            0,
        )
    });
    shown.map(|()| 0).map_err(Quit::Trouble)
}

fn quote_proxy(transcript: &mut Transcript) -> Result<(), String> {
    transcript.heading("With no endpoint it refuses to start.");
    transcript.run("quote-proxy", 2)?;

    transcript.heading("A real model's recorded answers, and then a scripted failure.");
    let model = transcript
        .serve("takehome endpoint --port 0 --cassette smollm2.jsonl --script ok,ok,500")?;
    let proxy = transcript.serve(&format!(
        "FREE_ENDPOINT=http://{model}/v1 PORT=0 quote-proxy"
    ))?;
    let short = Some(r#"{"prompt": "What is the capital of France?"}"#);
    transcript.curl(proxy, "/v1/quote", short, 200)?;

    transcript.heading("A long answer is cut at 500 characters, and says so.");
    transcript.curl(
        proxy,
        "/v1/quote",
        Some(r#"{"prompt": "Explain in detail how a bicycle works."}"#),
        200,
    )?;
    transcript.run("grep -v '\"text\"' receipts/last.json", 0)?;
    transcript.curl(proxy, "/health", None, 200)?;

    transcript.heading("The endpoint now fails. There is no fallback, and the receipt follows.");
    transcript.curl(proxy, "/v1/quote", short, 502)?;
    transcript.run("grep -e attempts -e exit_reason receipts/last.json", 0)
}

fn ops_service(transcript: &mut Transcript) -> Result<(), String> {
    transcript.heading("With no settings it refuses to start.");
    transcript.run("ops-service", 1)?;

    transcript.heading("Two 429s, and then an answer.");
    let model = transcript.serve("takehome endpoint --port 0 --script 429,429,ok,hang")?;
    let settings =
        format!("MODEL_BASE_URL=http://{model}/v1 MODEL_API_KEY=placeholder MODEL_NAME=any");
    let service = transcript.serve(&format!(
        "{settings} REQUEST_BUDGET_MS=2000 PORT=0 ops-service"
    ))?;
    let prompt = Some(r#"{"prompt": "Summarise the outage."}"#);
    transcript.curl(service, "/run", prompt, 200)?;
    transcript.curl(service, "/health", None, 200)?;

    transcript.heading("The endpoint now stalls, and the budget ends the request.");
    transcript.curl(service, "/run", prompt, 504)?;
    transcript.stop(Some("attempt_failed"));
    Ok(())
}

fn bound_client(transcript: &mut Transcript) -> Result<(), String> {
    transcript.heading("The task's test fails, and with no server the client refuses to go on.");
    transcript.run("sh task/test.sh", 1)?;
    transcript.run("bound-client", 2)?;

    transcript.heading("One request brings a patch and a receipt.");
    let model = transcript.serve("takehome endpoint --port 0 --script ok,garbage")?;
    let client = format!("BOUND_BASE_URL=http://{model} bound-client");
    transcript.run(&client, 0)?;
    transcript.run("cat out/receipt.json out/patch.diff", 0)?;
    transcript.run(
        "if command -v git >/dev/null; then git apply out/patch.diff && sh task/test.sh; fi",
        0,
    )?;

    transcript.heading("The next reply is no diff. The patch goes, and the receipt says why.");
    transcript.run(&client, 3)?;
    transcript.run("ls out && grep exit_reason out/receipt.json", 0)
}

fn status_budget(transcript: &mut Transcript) -> Result<(), String> {
    transcript.heading("The handler, on loopback. This folder is no git repository.");
    let service = transcript.serve("PORT=0 status-service")?;
    transcript.curl(service, "/status", None, 200)?;

    transcript.heading("Teardown is proved only by a refused connection.");
    let prove = format!("status-service --prove-gone http://{service}/status");
    transcript.run(&prove, 1)?;
    transcript.stop(None);
    transcript.run(&prove, 0)?;
    transcript.heading("This copy has no source and no diff of it, which shows as a finding.");
    Ok(())
}

fn scorecard(transcript: &mut Transcript) -> Result<(), String> {
    transcript.heading("One call for each task, and the offline check.");
    let model = transcript.serve("takehome endpoint --port 0 --script ok,ok,ok,ok,ok,ok,500,ok")?;
    let live = format!("scorecard --fixtures fixtures/tasks.jsonl --endpoint http://{model}/grade");
    transcript.run(&live, 0)?;
    transcript.run("scorecard --check-only", 0)?;

    transcript
        .heading("A second run meets a 500. It is not retried, and the first scorecard is kept.");
    transcript.run(&live, 1)?;

    transcript.heading("A quota that no provider reported fails the check.");
    transcript.run(
        r#"sed -i.old 's/"task_id": "weather"/&, "quota": 1000/' scorecard.json"#,
        0,
    )?;
    transcript.run("scorecard --check-only", 1)?;

    transcript.heading("The honest scorecard is put back, since the grader reads it too.");
    transcript.run("mv scorecard.json.old scorecard.json", 0)
}
