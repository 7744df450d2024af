//! OpenAI's own packages as clients. The first run installs them into the user's cache.

use crate::support::server::Server;
use crate::support::{Ran, repository, run};
use std::process::Command;

/// Both clients expect the faults in this order.
const FAULTS: &str = "429,401,500,202,long,emoji,huge,echo-key,no-usage,redirect,wrong-key,garbage,reset,cut,drip,hang";

fn client_in(language: &str) -> Ran {
    let endpoints = [
        Server::endpoint(&[]),
        Server::endpoint(&["--script", FAULTS]),
    ];
    let mut command = Command::new(repository("tests/scripts/openai_clients/run.sh"));
    command.arg(language);
    for endpoint in &endpoints {
        command.arg(endpoint.address.rsplit(':').next().unwrap());
    }
    run(&mut command).exits(0)
}

#[test]
#[ignore = "needs Python, and PyPI on the first run"]
fn openais_python_package_accepts_the_endpoint() {
    client_in("python").says("Ran 7 tests");
}

#[test]
#[ignore = "needs Node, and npm on the first run"]
fn openais_node_package_accepts_the_endpoint() {
    client_in("node").says("pass 5");
}
