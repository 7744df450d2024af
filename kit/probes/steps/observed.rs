//! A value that a check has seen, or why it could not.

use crate::{json::canonical, text::clip};
use serde_json::{Value, json};

#[derive(Clone)]
pub enum Observed {
    Absent,
    /// It has a type, so that "1" is not 1.
    Json(Value),
    /// Output, a file or a header. It has no type, and blank space at its end does not count.
    Text(String),
    /// There was no JSON, or no response, to look in. This says which.
    Unreadable(&'static str),
    /// It is there, and only a person can judge it. This says why the grader cannot.
    Unseen(String),
}

/// What a JSON pointer names, in which `-1` is an array's last item.
pub fn at(mut value: &Value, pointer: &str) -> Observed {
    for step in pointer.split('/').skip(1) {
        let next = match value {
            Value::Array(items) if step == "-1" => items.last(),
            _ => value.pointer(&format!("/{step}")),
        };
        match next {
            Some(next) => value = next,
            None => return Observed::Absent,
        }
    }
    Observed::Json(value.clone())
}

/// The same, in a text that should be JSON.
pub fn in_json(text: &str, pointer: &str) -> Observed {
    match serde_json::from_str(text) {
        Ok(json) => at(&json, pointer),
        Err(_) => Observed::Unreadable("that is not JSON"),
    }
}

impl From<Value> for Observed {
    fn from(value: Value) -> Observed {
        Observed::Json(value)
    }
}

impl From<String> for Observed {
    fn from(text: String) -> Observed {
        Observed::Text(text)
    }
}

impl<T: Into<Observed>> From<Option<T>> for Observed {
    fn from(value: Option<T>) -> Observed {
        value.map_or(Observed::Absent, T::into)
    }
}

impl Observed {
    pub fn is_present(&self) -> bool {
        matches!(self, Observed::Json(_) | Observed::Text(_))
    }

    pub fn was_read(&self) -> bool {
        !matches!(self, Observed::Unreadable(_) | Observed::Unseen(_))
    }

    pub fn describe(&self) -> String {
        let shown = |text: &str| match text.chars().count() {
            length @ 80.. => format!("is {} ({length} characters)", json!(clip(text, 300))),
            _ => format!("is {}", json!(text)),
        };
        match self {
            Observed::Absent => "is not there".into(),
            Observed::Text(text) => shown(text.trim_end()),
            Observed::Json(Value::String(text)) => shown(text),
            Observed::Json(value) => format!("is {}", clip(&value.to_string(), 300)),
            Observed::Unreadable(why) => format!("cannot be read, because {why}"),
            Observed::Unseen(why) => format!("cannot be read, because {why}"),
        }
    }

    pub fn equals(&self, wanted: &Value) -> bool {
        match (self, wanted) {
            (Observed::Text(text), Value::String(wanted)) => text.trim_end() == wanted.trim_end(),
            _ => self.json().as_ref().map(canonical) == Some(canonical(wanted)),
        }
    }

    /// Output, a file or a header is a string, and also whatever it reads as in JSON.
    pub fn has_type(&self, name: &str) -> bool {
        match (name, self.json()) {
            ("string", _) => self.string().is_some(),
            ("number", Some(Value::Number(_))) | ("boolean", Some(Value::Bool(_))) => true,
            ("array", Some(Value::Array(_))) | ("object", Some(Value::Object(_))) => true,
            (_, json) => name == "null" && json == Some(Value::Null),
        }
    }

    pub fn json(&self) -> Option<Value> {
        match self {
            Observed::Json(value) => Some(value.clone()),
            Observed::Text(text) => serde_json::from_str(text).ok(),
            _ => None,
        }
    }

    pub fn string(&self) -> Option<&str> {
        match self {
            Observed::Text(text) | Observed::Json(Value::String(text)) => Some(self.trim(text)),
            _ => None,
        }
    }

    /// Without the blank space at its end, if that does not count in this value.
    pub fn trim<'a>(&self, text: &'a str) -> &'a str {
        match self {
            Observed::Text(_) => text.trim_end(),
            _ => text,
        }
    }

    /// A string itself is searched, and any other value as JSON.
    pub fn contains(&self, part: &str) -> bool {
        match self {
            Observed::Text(text) | Observed::Json(Value::String(text)) => text.contains(part),
            Observed::Json(value) => value.to_string().contains(part),
            _ => false,
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Observed::Text(text) => text.trim().parse().ok(),
            _ => self.json()?.as_f64(),
        }
    }
}
