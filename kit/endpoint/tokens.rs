//! The file of tokens by which a hosted endpoint knows each candidate: one JSON line for each.

use super::journal::{self, Journal, Loaded};
use crate::{digest, http::HttpMessage, json::JsonObject, quit::Quit, random};
use serde_json::{Value, json};
use std::collections::HashMap;

/// By this, a token that is handed in is known for a credential.
pub const PREFIX: &str = "takehome_";
/// A shorter one could be guessed, and could not be kept out of the log.
const MIN_TOKEN_CHARS: usize = 8;

pub struct Token {
    pub candidate: String,
    pub secret: String,
}

/// Returns the new token.
pub fn add(file: &Journal, candidate: &str) -> Result<String, Quit> {
    let secret = PREFIX.to_owned() + &random::unguessable().map_err(Quit::Trouble)?;
    file.append(&json!({"candidate": candidate, "token": secret}))?;
    Ok(secret)
}

pub fn load(path: &str) -> Result<Loaded<Token>, String> {
    let tokens = journal::load(path.as_ref(), read)?;
    let mut holders = HashMap::new();
    for Token { candidate, secret } in &tokens.entries {
        let first = *holders.entry(secret).or_insert(candidate);
        if first != candidate {
            let holders = format!("{first} and {candidate}");
            return Err(format!("{path} gives {holders} the same token"));
        }
    }
    Ok(tokens)
}

fn read(line: &Value) -> Result<Token, String> {
    let candidate = JsonObject(line).text("candidate")?;
    let secret = JsonObject(line).text("token")?;
    if secret.len() < MIN_TOKEN_CHARS || !secret.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err("a token has 8 or more ASCII characters, and no space".into());
    }
    Ok(Token { candidate, secret })
}

/// The bearer token of a request, known or not.
pub fn presented(request: &HttpMessage) -> Option<&str> {
    let (scheme, token) = request.field("authorization")?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// Digests are compared, so that the time taken says nothing of a token.
pub fn holder<'a>(tokens: &'a [Token], request: &HttpMessage) -> Option<&'a str> {
    let given = digest::of(presented(request)?);
    let token = tokens.iter().find(|one| digest::of(&one.secret) == given)?;
    Some(&token.candidate)
}
