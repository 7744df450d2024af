//! What `takehome new` adds for a cohort's hosted endpoint: its URL, and one candidate's token.

use super::Quit;
use crate::endpoint::{journal::Journal, journal::PRIVATE, tokens};
use crate::packet::{Packet, files::NamedFile};
use crate::round::names;
use crate::submission::file_kind::STARTER_COPY;
use crate::text::{self, quoted};
use std::{fs::File, path::Path, path::PathBuf};

const EXAMPLE: &str = ".env.example";
const ENDPOINT: &str = "${endpoint}";
/// For an exercise that is given its endpoint in another way than by a variable.
const SPARE_VARIABLE: &str = "ENDPOINT_URL";
const COMMENT: &str =
    "# Our server. If you were sent a token for it, keep that out of what you hand in.";

/// Writes `url` into the hand-out's `.env.example`, under each variable that takes the endpoint.
pub fn add_url(files: &mut Vec<NamedFile>, packet: &Packet, url: &str) -> Result<(), String> {
    let settings = settings(packet, checked(url)?);
    let old = files.iter().find(|file| file.path == Path::new(EXAMPLE));
    let old = text::decode(old.map_or(b"", |file| &file.bytes));

    let mut kept = Vec::<&str>::new();
    for line in old.lines() {
        let before_sign = line.split('=').next().unwrap_or_default();
        let name = before_sign.split_whitespace().last();
        if line.starts_with('#') || settings.iter().all(|setting| Some(setting.0) != name) {
            kept.push(line);
            continue;
        }
        // The comment above a value that is replaced would no longer be true.
        while kept.pop_if(|above| above.starts_with('#')).is_some() {}
    }
    let mut example = format!("{COMMENT}\n");
    for (name, value) in &settings {
        example += &format!("{name}={}\n", quoted(value));
    }
    example.extend(kept.iter().map(|line| format!("{line}\n")));

    for path in [EXAMPLE, &format!("{STARTER_COPY}/{EXAMPLE}")] {
        files.retain(|file| file.path != Path::new(path));
        files.push(NamedFile::of_text(path, &example));
    }
    Ok(())
}

/// The file of tokens, once it is known that `name` can be added to it. Nobody else adds to it
/// while the lock that comes with it lives.
pub fn tokens_for(name: &str, path: &str, hand_out: &str) -> Result<(Journal, File), Quit> {
    names::check("--for", name)?;
    if let (Some(file), Some(folder)) = (resolved(path), resolved(hand_out))
        && file.starts_with(folder)
    {
        let remedy = format!("keep the tokens outside {hand_out}");
        return Err(format!("{path} would be sent with the hand-out: {remedy}").into());
    }
    let file = Journal::open(path, PRIVATE)?;
    let lock = file.lock()?;
    for tokens::Token { candidate, .. } in tokens::load(path)?.entries {
        if text::is_same_name(&candidate, name) {
            return Err(Quit::Usage(format!(
                "{path} has a token for {candidate} already, so nothing was written: \
                give another person another name, or remove that line to make a new token"
            )));
        }
    }
    Ok((file, lock))
}

fn checked(url: &str) -> Result<&str, String> {
    let parsed = url.parse::<ureq::http::Uri>().unwrap_or_default();
    let is_http = matches!(parsed.scheme_str(), Some("http" | "https"));
    if !is_http || parsed.host().is_none_or(str::is_empty) {
        return Err("--url takes a URL such as http://HOST:9099".into());
    }
    if url.contains(['@', '?', '#']) {
        let rule = "--url takes no password, query or fragment";
        return Err(format!("{rule}, since it is written into the hand-out"));
    }
    Ok(url.trim_end_matches('/'))
}

/// Each variable with its value, which ends in the path that the exercise calls.
fn settings<'a>(packet: &'a Packet, url: &str) -> Vec<(&'a str, String)> {
    let mut settings = Vec::new();
    for (name, value) in &packet.checks.first().exercise.variables {
        if let Some(path) = value.as_deref().unwrap_or_default().strip_prefix(ENDPOINT) {
            let base = url.strip_suffix(path).unwrap_or(url);
            settings.push((name.as_str(), format!("{base}{path}")));
        }
    }
    if settings.is_empty() {
        settings.push((SPARE_VARIABLE, url.to_owned()));
    }
    settings
}

/// The real path of a file or a folder that need not exist yet.
fn resolved(path: &str) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let existing = path.ancestors().find(|above| above.exists())?;
    let rest = path.strip_prefix(existing).ok()?;
    Some(existing.canonicalize().ok()?.join(rest))
}
