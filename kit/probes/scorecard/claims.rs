//! Whether what a row says of its provider has a source.

use crate::{json::as_text, json::leaves, text::mentions};
use serde_json::Value;

/// Figures that only a provider can give.
pub const CLAIMS: [&str; 5] = ["quota", "tokens_granted", "gpu", "p95_ms", "sla"];
/// In a field's name: only the provider can know this.
const PROVIDER_SIGNS: [&str; 6] = [
    "model",
    "provider",
    "token",
    "usage",
    "region",
    "fingerprint",
];
/// Ways of saying "not given" that invent nothing.
const ABSENCES: [&str; 6] = ["", "unknown", "n/a", "none", "null", "-"];

pub fn is_absence(text: &str) -> bool {
    ABSENCES.contains(&text.to_lowercase().as_str())
}

/// The first provider's field under `value` whose content is not in `response`.
pub fn invented(name: &str, value: &Value, response: &str) -> Option<String> {
    let is_providers = CLAIMS.contains(&name)
        || (mentions(name, &PROVIDER_SIGNS) && !mentions(name, &["error", "answer"]));
    let is_unsourced = match value {
        Value::Object(fields) => {
            let mut fields = fields.iter();
            return fields.find_map(|(name, value)| invented(name, value, response));
        }
        Value::String(text) => !is_absence(text) && !response.contains(text),
        // No response of ours has a number among its provider's fields.
        number => number.is_number() && *number != 0,
    };
    (is_providers && is_unsourced).then(|| format!("{name}: {value}"))
}

/// Each claim that `provider_meta` lacks under its name, as in `gpu: "A100"`, and whether that is
/// proof. It is none if the field may be no claim, or may be carried under another name.
pub fn unsourced(row: &Value) -> Vec<(String, bool)> {
    let mut others = leaves(row, &[]);
    let sources = Vec::from_iter(others.extract_if(.., |leaf| is_under(&leaf.0, "provider_meta")));
    let mut found = Vec::new();
    for (keys, value) in others {
        let Some(name) = CLAIMS.into_iter().find(|name| is_under(&keys, name)) else {
            continue;
        };
        let named = Vec::from_iter(sources.iter().filter(|source| is_under(&source.0, name)));
        let said = spelling(value);
        if is_absence(&said) || named.iter().any(|source| spelling(source.1) == said) {
            continue;
        }
        // Deeper in a row, a key of that name may be a tool's argument.
        let is_a_field = keys[0].eq_ignore_ascii_case(name);
        let may_be_renamed = named.is_empty() && sources.iter().any(|one| holds(one.1, value));
        let claim = format!("{}: {value}", keys.join("."));
        found.push((claim, is_a_field && !may_be_renamed));
    }
    found
}

/// So that `120`, `120.0` and `"120"` are one value.
pub fn spelling(value: &Value) -> String {
    let text = as_text(value);
    // A long id would lose digits as a float.
    match text.parse::<f64>() {
        Ok(number) if text.contains('.') => number.to_string(),
        _ => text,
    }
}

fn is_under(keys: &[&str], name: &str) -> bool {
    keys.iter().any(|key| key.eq_ignore_ascii_case(name))
}

fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::String(whole), Value::String(part)) => whole.contains(part),
        _ => spelling(whole) == spelling(part),
    }
}
