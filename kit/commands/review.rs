//! `takehome review`: the page on which a round is marked.

use super::{Quit, args::Args, report};
use crate::round::review::{Desk, ReviewServer};
use crate::text;

pub fn command(args: &Args) -> Result<u8, Quit> {
    let desk = Desk {
        round: report::named_round(args)?,
        by: args.get("--by").map(String::from),
        is_blind: args.get("--blind").is_some(),
    };
    let port = args.number("--port", 0..=u16::MAX)?.unwrap_or(0);
    // Read now, so that a wrong folder is an error here and not in the browser.
    drop(desk.round.open().map_err(Quit::Usage)?);
    let server = ReviewServer::bind(port).map_err(|cause| {
        Quit::Trouble(format!("cannot serve on port {port}: {cause}; see --port"))
    })?;
    text::say(&server.url());
    text::note(&match &desk.by {
        Some(by) => format!(
            "Open that address to mark as {by}. Each mark is saved as you make it, and Ctrl-C stops."
        ),
        None => "Open that address to mark. Each mark is saved as you make it, and Ctrl-C stops.\n\
            If a colleague marks too, start with --by NAME, or you will replace each other's marks."
            .into(),
    });
    server.serve(desk);
    Ok(0)
}
