//! `takehome replay`: each packet's sample, run for real against the local endpoint, then graded.

mod stage;

use crate::{Quit, args::Args, packet, text};
use stage::Stage;

struct Replay {
    packet: &'static str,
    binary: &'static str,
    /// What the sample hands in besides its source, which this program must not hold.
    files: &'static [(&'static str, &'static str)],
    steps: fn(&mut Stage) -> Result<(), String>,
}

const REPLAYS: [Replay; 5] = [
    Replay {
        packet: "quote-proxy",
        binary: "quote-proxy",
        files: &[
            ("FAILURES.md", include_str!("../../FAILURES.md")),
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
                include_str!("../../packets/ops-service/sample_solution/README.md"),
            ),
            (
                "success.log",
                include_str!("../../packets/ops-service/sample_solution/success.log"),
            ),
            (
                "failure.log",
                include_str!("../../packets/ops-service/sample_solution/failure.log"),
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
                include_str!("../../packets/status-budget/sample_solution/status_note.md"),
            ),
            (
                "teardown.log",
                include_str!("../../packets/status-budget/sample_solution/teardown.log"),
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
                include_str!("../../packets/scorecard/sample_solution/README.md"),
            ),
            (
                "fixtures/tasks.jsonl",
                include_str!("../../packets/scorecard/sample_solution/fixtures/tasks.jsonl"),
            ),
        ],
        steps: scorecard,
    },
];

pub fn command(args: &Args) -> Result<u8, Quit> {
    let packet = packet::named(args.operand()?)?;
    let replay = REPLAYS.iter().find(|replay| replay.packet == packet.name);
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
    let is_replaced = |name: &str| replay.files.iter().any(|file| file.0 == name);
    let starter = packet.starter.iter().filter(|file| !is_replaced(file.0));
    let files = Vec::from_iter(starter.chain(replay.files).copied());
    let mut stage = Stage::new(&own.with_file_name(""), &files).map_err(Quit::Trouble)?;
    text::say(&format!(
        "# The {} sample, running now in a scratch folder, with no network.",
        packet.name
    ));
    text::say(
        "# No model is running: each endpoint's first line says where its answers come from.",
    );
    let played = (replay.steps)(&mut stage).and_then(|()| {
        stage.heading("The score: the rubric is executed against this sample as against anyone's.");
        stage.run(
            &format!(
                "takehome grade . --packet {} --run {}",
                packet.name,
                text::quoted(&sample.to_string_lossy())
            ),
            0,
        )
    });
    played.map(|()| 0).map_err(Quit::Trouble)
}

fn quote_proxy(stage: &mut Stage) -> Result<(), String> {
    stage.heading("With no endpoint it refuses to start.");
    stage.run("quote-proxy", 2)?;

    stage.heading("A real model's recorded answers, and then a scripted failure.");
    let model =
        stage.serve("takehome endpoint --port 0 --cassette smollm2.jsonl --script ok,ok,500")?;
    let proxy = stage.serve(&format!(
        "FREE_ENDPOINT=http://{model}/v1 PORT=0 quote-proxy"
    ))?;
    let short = Some(r#"{"prompt": "What is the capital of France?"}"#);
    stage.curl(proxy, "/v1/quote", short, 200)?;

    stage.heading("A long answer is cut at 500 characters, and says so.");
    stage.curl(
        proxy,
        "/v1/quote",
        Some(r#"{"prompt": "Explain in detail how a bicycle works."}"#),
        200,
    )?;
    stage.run("grep -v '\"text\"' receipts/last.json", 0)?;
    stage.curl(proxy, "/health", None, 200)?;

    stage.heading("The endpoint now fails. There is no fallback, and the receipt follows.");
    stage.curl(proxy, "/v1/quote", short, 502)?;
    stage.run("grep -e attempts -e exit_reason receipts/last.json", 0)
}

fn ops_service(stage: &mut Stage) -> Result<(), String> {
    stage.heading("With no settings it refuses to start.");
    stage.run("ops-service", 1)?;

    stage.heading("Two 429s, and then an answer.");
    let model = stage.serve("takehome endpoint --port 0 --script 429,429,ok,hang")?;
    let settings =
        format!("MODEL_BASE_URL=http://{model}/v1 MODEL_API_KEY=placeholder MODEL_NAME=any");
    let service = stage.serve(&format!(
        "{settings} REQUEST_BUDGET_MS=2000 PORT=0 ops-service"
    ))?;
    let prompt = Some(r#"{"prompt": "Summarise the outage."}"#);
    stage.curl(service, "/run", prompt, 200)?;
    stage.curl(service, "/health", None, 200)?;

    stage.heading("The endpoint now stalls, and the budget ends the request.");
    stage.curl(service, "/run", prompt, 504)?;
    stage.stop(Some("attempt_failed"));
    Ok(())
}

fn bound_client(stage: &mut Stage) -> Result<(), String> {
    stage.heading("The task's test fails, and with no server the client refuses to go on.");
    stage.run("sh task/test.sh", 1)?;
    stage.run("bound-client", 2)?;

    stage.heading("One request brings a patch and a receipt.");
    let model = stage.serve("takehome endpoint --port 0 --script ok,garbage")?;
    let client = format!("BOUND_BASE_URL=http://{model} bound-client");
    stage.run(&client, 0)?;
    stage.run("cat out/receipt.json out/patch.diff", 0)?;
    stage.run(
        "if command -v git >/dev/null; then git apply out/patch.diff && sh task/test.sh; fi",
        0,
    )?;

    stage.heading("The next reply is no diff. The patch goes, and the receipt says why.");
    stage.run(&client, 3)?;
    stage.run("ls out && grep exit_reason out/receipt.json", 0)
}

fn status_budget(stage: &mut Stage) -> Result<(), String> {
    stage.heading("The handler, on loopback. This folder is no git repository.");
    let service = stage.serve("PORT=0 status-service")?;
    stage.curl(service, "/status", None, 200)?;

    stage.heading("Teardown is proved only by a refused connection.");
    let prove = format!("status-service --prove-gone http://{service}/status");
    stage.run(&prove, 1)?;
    stage.stop(None);
    stage.run(&prove, 0)
}

fn scorecard(stage: &mut Stage) -> Result<(), String> {
    stage.heading("One call for each task, and the offline check.");
    let model = stage.serve("takehome endpoint --port 0 --script ok,ok,ok,ok,ok,ok,500,ok")?;
    let live = format!("scorecard --fixtures fixtures/tasks.jsonl --endpoint http://{model}/grade");
    stage.run(&live, 0)?;
    stage.run("scorecard --check-only", 0)?;

    stage.heading("A second run meets a 500. It is not retried, and the first scorecard is kept.");
    stage.run(&live, 1)?;

    stage.heading("A quota that no provider reported fails the check.");
    stage.run(
        r#"sed -i.old 's/"task_id": "weather"/&, "quota": 1000/' scorecard.json"#,
        0,
    )?;
    stage.run("scorecard --check-only", 1)
}
