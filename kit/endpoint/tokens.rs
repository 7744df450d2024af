//! The file of tokens by which a hosted endpoint knows each candidate: one JSON line for each.

use super::journal::{self, Journal, Loaded};
use crate::{digest, http::HttpMessage, json_object::JsonObject, random};
use serde_json::json;
use std::path::Path;

/// By this, a token that is handed in is known for a credential.
pub const PREFIX: &str = "takehome_";
/// A shorter one could be guessed, and could not be kept out of the log.
const MIN_TOKEN_CHARS: usize = 8;

pub struct Token {
    pub candidate: String,
    pub secret: String,
}

/// Open for adding to. Nobody else adds to the file while this lives.
pub struct TokenFile {
    journal: Journal,
    pub tokens: Vec<Token>,
}

impl TokenFile {
    pub fn open(path: &str) -> Result<TokenFile, String> {
        let journal = Journal::open_private(path)?;
        let tokens = load(path.as_ref())?.entries;
        Ok(TokenFile { journal, tokens })
    }

    /// Returns the new token.
    pub fn add(&self, candidate: &str) -> Result<String, String> {
        let secret = format!("{PREFIX}{}", random::unguessable()?);
        self.journal
            .append(&json!({"candidate": candidate, "token": secret}))?;
        Ok(secret)
    }
}

pub fn load(path: &Path) -> Result<Loaded<Token>, String> {
    let tokens = journal::load(path, |line| {
        let (candidate, secret) = (
            JsonObject(line).text("candidate")?,
            JsonObject(line).text("token")?,
        );
        if secret.len() < MIN_TOKEN_CHARS || !secret.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err("a token has 8 or more ASCII characters, and no space".into());
        }
        Ok(Token { candidate, secret })
    })?;
    let mut holders = std::collections::HashMap::new();
    for Token { candidate, secret } in &tokens.entries {
        if let Some(other) = holders
            .insert(secret, candidate)
            .filter(|other| *other != candidate)
        {
            return Err(format!(
                "{} gives {other} and {candidate} the same token",
                path.display()
            ));
        }
    }
    Ok(tokens)
}

/// The bearer token of a request, known or not.
pub fn presented(request: &HttpMessage) -> Option<&str> {
    let (scheme, token) = request.field("authorization")?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// Digests are compared, so that the time taken says nothing of a token.
pub fn holder<'a>(tokens: &'a [Token], request: &HttpMessage) -> Option<&'a str> {
    let given = digest::of(presented(request)?);
    let token = tokens
        .iter()
        .find(|token| digest::of(&token.secret) == given)?;
    Some(&token.candidate)
}
