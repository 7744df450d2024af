//! A cohort's hosted endpoint: tokens, the access log, and hand-ins that are held against it.

mod hand_ins;
mod tokens;

use crate::support::server::{Reply, Server, post};
use crate::support::{Folder, TAKEHOME, json_lines};
use serde_json::Value;

/// An endpoint that asks for tokens, in the folder in which the hand-outs are made.
fn endpoint(words: &[&str]) -> Server {
    let folder = Folder::new();
    folder.write("tokens", "");
    let mut command = folder.command(TAKEHOME, &[]);
    command.args([
        "endpoint",
        "--port",
        "0",
        "--tokens",
        "tokens",
        "--access-log",
        "access.log",
    ]);
    Server::start(folder, command.args(words))
}

/// Writes the hand-out `name`, and returns its token.
fn invite(server: &Server, name: &str) -> String {
    let words = [
        "new",
        name,
        "--packet",
        "bound-client",
        "--for",
        name,
        "--tokens",
        "tokens",
        "--url",
        &server.url(""),
    ];
    let printed = server.folder.takehome(&words).exits(0).stdout;
    printed.lines().last().unwrap().to_owned()
}

fn call(server: &Server, token: &str) -> Reply {
    let fields = format!("Authorization: Bearer {token}\r\n");
    server.raw(post("/v1/complete", &fields, r#"{"task": "x"}"#))
}

fn logged(server: &Server) -> Vec<Value> {
    json_lines(&server.folder.read("access.log"))
}
