use crate::support::mock::{self, Mock};
use crate::support::{Folder, run, server::Server};
use serde_json::json;

const OPS: &str = env!("CARGO_BIN_EXE_ops-service");
const PROMPT: &str = r#"{"prompt": "hi"}"#;

fn service(url: &str, more: &[(&str, &str)]) -> Server {
    Server::of(
        OPS,
        &[
            &[
                ("MODEL_BASE_URL", url),
                ("MODEL_API_KEY", "hush-hush"),
                ("MODEL_NAME", "m"),
            ],
            more,
        ]
        .concat(),
    )
}

#[test]
fn two_429s_succeed_on_attempt_3_with_the_endpoints_own_tokens() {
    let endpoint = Server::endpoint(&["--script", "429,429,ok"]);
    let service = service(&endpoint.url("/v1"), &[]);
    let reply = service.post("/run", PROMPT).json;
    let tokens = &endpoint.post("/", PROMPT).json["usage"]["total_tokens"];
    assert_eq!(
        (&reply["attempt"], &reply["tokensSpent"]),
        (&json!(3), tokens)
    );
    assert_eq!(&service.get("/health").json["tokensSpent"], tokens);
}

#[test]
fn backoff_never_plans_past_the_budget() {
    let mock = Mock::always(mock::response(429, "", ""));
    let service = service(
        &mock.url(""),
        &[("REQUEST_BUDGET_MS", "1000"), ("MAX_ATTEMPTS", "100")],
    );
    assert!(service.post("/run", PROMPT).json["attempt"].as_u64() <= Some(4));
    let waits = service
        .events("attempt_failed")
        .into_iter()
        .filter_map(|line| line["retry_in_ms"].as_u64());
    assert!((100..1000).contains(&waits.sum::<u64>()));
}

#[test]
fn errors_have_their_names_and_the_key_is_never_sent_back() {
    let endpoint = Server::endpoint(&["--script", "401,echo-key"]);
    let service = service(&endpoint.url("/v1"), &[]);
    assert_eq!(service.post("/run", "{}").error(), (400, "prompt_required"));
    assert_eq!(service.get("/").error(), (404, "not_found"));
    let failed = service.post("/run", PROMPT);
    assert_eq!(
        (failed.error(), &failed.json["attempt"]),
        ((502, "upstream_auth"), &json!(1))
    );
    assert_eq!(
        service.post("/run", PROMPT).json["text"],
        "Your key is [redacted]"
    );
}

#[test]
fn a_missing_variable_exits_1_by_name() {
    let all = [
        ("MODEL_BASE_URL", "http://127.0.0.1:1"),
        ("MODEL_API_KEY", "k"),
        ("MODEL_NAME", "m"),
    ];
    for (name, _) in all {
        run(Folder::new().command(OPS, &all).env_remove(name))
            .exits(1)
            .says(&format!("{name} is not set"));
    }
}

#[test]
fn tokens_spent_is_everyones_and_restarts_at_zero() {
    let endpoint = Server::endpoint(&[]);
    let first = service(&endpoint.url("/v1"), &[]);
    let spent = |service: &Server| {
        service.post("/run", PROMPT).json["tokensSpent"]
            .as_u64()
            .unwrap()
    };
    assert_eq!(
        [
            spent(&first),
            spent(&first),
            spent(&service(&endpoint.url("/v1"), &[]))
        ],
        [10, 20, 10]
    );
}
