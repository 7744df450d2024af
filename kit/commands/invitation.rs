//! What `takehome new` adds for a cohort's hosted endpoint: its URL, and one candidate's token.

use crate::endpoint::tokens::TokenFile;
use crate::packet::{Packet, files::NamedFile};
use crate::round::names;
use crate::submission::file_kind::STARTER_COPY;
use crate::text::{self, quoted};
use std::path::{self, Path};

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
    let old = old
        .map(|file| text::decode(&file.bytes))
        .unwrap_or_default();

    let mut kept = Vec::<&str>::new();
    for line in old.lines() {
        let name = line
            .split('=')
            .next()
            .unwrap_or_default()
            .split_whitespace()
            .last();
        if line.starts_with('#') || settings.iter().all(|setting| Some(setting.0) != name) {
            kept.push(line);
            continue;
        }
        // The comment above a value that is replaced would no longer be true.
        while kept.pop_if(|above| above.starts_with('#')).is_some() {}
    }
    let mut example = format!("{COMMENT}\n");
    example.extend(
        settings
            .iter()
            .map(|(name, value)| format!("{name}={}\n", quoted(value))),
    );
    example.extend(kept.iter().map(|line| format!("{line}\n")));

    for path in [EXAMPLE, &format!("{STARTER_COPY}/{EXAMPLE}")] {
        files.retain(|file| file.path != Path::new(path));
        files.push(NamedFile::of_text(path, &example));
    }
    Ok(())
}

/// The file of tokens, once it is known that `candidate` can be added to it.
pub fn tokens_for(candidate: &str, path: &str, hand_out: &Path) -> Result<TokenFile, String> {
    names::check("--for", candidate)?;
    if is_inside(path.as_ref(), hand_out) {
        return Err(format!(
            "{path} would be sent with the hand-out: keep the tokens outside {}",
            hand_out.display()
        ));
    }
    let file = TokenFile::open(path)?;
    match file
        .tokens
        .iter()
        .find(|token| text::is_same_name(&token.candidate, candidate))
    {
        Some(token) => Err(format!(
            "{path} has a token for {} already, so nothing was written: give another person another name, \
            or remove that line to make a new token",
            token.candidate
        )),
        None => Ok(file),
    }
}

fn checked(url: &str) -> Result<&str, String> {
    let parsed = url.parse::<ureq::http::Uri>().ok();
    if !parsed.is_some_and(|url| {
        matches!(url.scheme_str(), Some("http" | "https"))
            && url.host().is_some_and(|host| !host.is_empty())
    }) {
        return Err("--url takes a URL such as http://HOST:9099".into());
    }
    if url.contains(['@', '?', '#']) {
        return Err(
            "--url takes no password, query or fragment, since it is written into the hand-out"
                .into(),
        );
    }
    Ok(url.trim_end_matches('/'))
}

/// Each variable with its value, which ends in the path that the exercise calls.
fn settings<'a>(packet: &'a Packet, url: &str) -> Vec<(&'a str, String)> {
    let mut settings = Vec::new();
    for (name, value) in &packet.rules.checks.exercise.variables {
        if let Some(path) = value
            .as_ref()
            .and_then(|value| value.strip_prefix(ENDPOINT))
        {
            let base = url.strip_suffix(path).unwrap_or(url);
            settings.push((name.as_str(), format!("{base}{path}")));
        }
    }
    if settings.is_empty() {
        settings.push((SPARE_VARIABLE, url.to_owned()));
    }
    settings
}

/// Neither need exist yet.
fn is_inside(file: &Path, folder: &Path) -> bool {
    let resolved = |path: &Path| {
        let path = path::absolute(path).ok()?;
        let mut above = path.ancestors();
        above.find_map(|above| {
            Some(
                above
                    .canonicalize()
                    .ok()?
                    .join(path.strip_prefix(above).ok()?),
            )
        })
    };
    resolved(file)
        .zip(resolved(folder))
        .is_some_and(|(file, folder)| file.starts_with(folder))
}
