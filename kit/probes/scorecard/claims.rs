//! Whether a row's `provider_meta` carries what the row claims.

use super::{CLAIMS, is_absence};
use serde_json::Value;

/// A figure that only a provider can give, and that `provider_meta` lacks under its name.
pub struct Unsourced {
    /// As in `gpu: "A100"`.
    pub claim: String,
    /// False when it may be no claim, or may be carried under another name.
    pub is_proved: bool,
}

/// A value that holds no other, with the keys that lead to it.
struct Leaf<'a> {
    keys: Vec<&'a str>,
    value: &'a Value,
}

pub fn unsourced(row: &Value) -> Vec<Unsourced> {
    let (sources, others): (Vec<Leaf>, Vec<Leaf>) = leaves(row, &[])
        .into_iter()
        .partition(|leaf| leaf.is_under("provider_meta"));
    let mut found = Vec::new();
    for leaf in others.iter().filter(|leaf| !leaf.is_blank()) {
        let Some(name) = CLAIMS.into_iter().find(|name| leaf.is_under(name)) else {
            continue;
        };
        let named = Vec::from_iter(sources.iter().filter(|source| source.is_under(name)));
        if named.iter().any(|source| source.equals(leaf)) {
            continue;
        }
        // Deeper in a row, a key of that name may be a tool's argument.
        let is_a_field = leaf.keys[0].eq_ignore_ascii_case(name);
        let may_be_renamed = named.is_empty() && sources.iter().any(|source| source.holds(leaf));
        found.push(Unsourced {
            claim: format!("{}: {}", leaf.keys.join("."), leaf.value),
            is_proved: is_a_field && !may_be_renamed,
        });
    }
    found
}

/// So that `120`, `120.0` and `"120"` are one value.
pub fn spelling(value: &Value) -> String {
    let text = value.as_str().map_or(value.to_string(), String::from);
    // A long id would lose digits as a float.
    match text.parse::<f64>() {
        Ok(number) if text.contains('.') => number.to_string(),
        _ => text,
    }
}

fn leaves<'a>(value: &'a Value, keys: &[&'a str]) -> Vec<Leaf<'a>> {
    match value {
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(key, value)| leaves(value, &[keys, &[key.as_str()]].concat()))
            .collect(),
        Value::Array(items) => items.iter().flat_map(|item| leaves(item, keys)).collect(),
        _ => vec![Leaf {
            keys: keys.to_vec(),
            value,
        }],
    }
}

impl Leaf<'_> {
    fn is_under(&self, name: &str) -> bool {
        self.keys.iter().any(|key| key.eq_ignore_ascii_case(name))
    }

    fn is_blank(&self) -> bool {
        is_absence(&spelling(self.value))
    }

    fn equals(&self, other: &Leaf) -> bool {
        spelling(self.value) == spelling(other.value)
    }

    fn holds(&self, other: &Leaf) -> bool {
        match (self.value.as_str(), other.value.as_str()) {
            (Some(whole), Some(part)) => whole.contains(part),
            _ => self.equals(other),
        }
    }
}
