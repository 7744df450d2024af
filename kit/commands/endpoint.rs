//! `takehome endpoint`: the model for a laptop with no network.

use super::{Quit, args::Args};
use crate::endpoint::{answers::Answers, hosted::HostedEndpoint, journal::Journal, script, tokens};
use crate::text;
use serde_json::json;
use std::{net::TcpListener, path::PathBuf};

pub fn command(args: &Args) -> Result<u8, Quit> {
    if let Some(extra) = args.operands.first() {
        return Err(Quit::Usage(format!(
            "endpoint takes flags only, not {extra}"
        )));
    }
    let port: u16 = args.number("--port", 0..=65_535)?.unwrap_or(9099);
    let host = args.get("--host").unwrap_or("127.0.0.1");
    let script = script::parse(args.get("--script").unwrap_or("ok")).map_err(Quit::Usage)?;
    let answers = answers(args).map_err(Quit::Usage)?;
    let token_file = args.get("--tokens").map(PathBuf::from);
    if let Some(path) = &token_file {
        tokens::load(path).map_err(|cause| {
            Quit::Usage(format!(
                "{cause}\ntakehome new --for NAME --tokens FILE writes this file."
            ))
        })?;
    }
    let access_log = args
        .get("--access-log")
        .map(Journal::open)
        .transpose()
        .map_err(Quit::Usage)?;
    let unbound = |cause| Quit::Trouble(format!("cannot bind {host}:{port}: {cause}; see --port"));
    let listener = TcpListener::bind((host, port)).map_err(unbound)?;
    let address = listener.local_addr().map_err(unbound)?.to_string();
    text::log(
        "listening",
        json!({"addr": address, "answers": text::safe(&answers.describe())}),
    );
    HostedEndpoint::new(script, answers, access_log, token_file).serve(&listener);
    Ok(0)
}

fn answers(args: &Args) -> Result<Answers, String> {
    match (
        args.get("--upstream"),
        args.get("--record"),
        args.get("--cassette"),
    ) {
        (None, None, None) => Ok(Answers::Scripted),
        (None, None, Some(cassette)) => Answers::recorded_in(cassette),
        (Some(url), cassette, None) => Answers::from_model(url, cassette),
        (None, Some(_), None) => Err("--record needs --upstream: only a model is recorded".into()),
        _ => Err("--cassette plays back, so it takes no --upstream or --record".into()),
    }
}
