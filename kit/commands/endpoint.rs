//! `takehome endpoint`: the model for a laptop with no network.

use super::{Quit, args::Args};
use crate::endpoint::hosted::{HostedEndpoint, Pace};
use crate::endpoint::{answers::Answers, cassette::Cassette, journal::Journal, script, tokens};
use crate::text;
use serde_json::json;
use std::{net::TcpListener, path::PathBuf, time::Duration};

/// An hour, which is as long as `hang` waits.
const MAX_DELAY_MS: u64 = 3_600_000;

pub fn command(args: &Args) -> Result<u8, Quit> {
    if let Some(extra) = args.operands.first() {
        return Err(Quit::Usage(format!(
            "endpoint takes flags only, not {extra}"
        )));
    }
    let port: u16 = args.number("--port", 0..=65_535)?.unwrap_or(9099);
    let host = args.get("--host").unwrap_or("127.0.0.1");
    let script = script::parse(args.get("--script").unwrap_or("ok")).map_err(Quit::Usage)?;
    let pace = Pace {
        delay: delay(args, "--after-ms")?,
        piece_delay: delay(args, "--piece-ms")?,
    };
    let answers = answers(args).map_err(Quit::Usage)?;
    let mut losses = Vec::new();
    if let Answers::Recorded(cassette) = &answers {
        losses.extend(cassette.loss.clone());
    }
    let token_file = args.get("--tokens").map(PathBuf::from);
    if let Some(path) = &token_file {
        let known = tokens::load(path).map_err(|cause| {
            Quit::Usage(format!(
                "{cause}\ntakehome new --for NAME --tokens FILE writes this file."
            ))
        })?;
        losses.extend(known.loss);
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
    for loss in losses {
        text::log("entry_skipped", json!({"cause": text::safe(&loss)}));
    }
    HostedEndpoint::new(script, pace, answers, access_log, token_file).serve(&listener);
    Ok(0)
}

fn delay(args: &Args, flag: &str) -> Result<Duration, Quit> {
    let milliseconds = args.number(flag, 0..=MAX_DELAY_MS)?;
    Ok(Duration::from_millis(milliseconds.unwrap_or(0)))
}

fn answers(args: &Args) -> Result<Answers, String> {
    let text = args.get("--text");
    match (
        args.get("--upstream"),
        args.get("--record"),
        args.get("--cassette"),
    ) {
        (None, None, None) => Ok(Answers::Scripted(text.map(String::from))),
        _ if text.is_some() => {
            Err("--text is the answer, so it takes no --upstream, --record or --cassette".into())
        }
        (None, None, Some(path)) => Cassette::load(path.as_ref()).map(Answers::Recorded),
        (Some(url), cassette, None) => Answers::from_model(url, cassette),
        (None, Some(_), None) => Err("--record needs --upstream: only a model is recorded".into()),
        _ => Err("--cassette plays back, so it takes no --upstream or --record".into()),
    }
}
