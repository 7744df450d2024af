//! What a value must be like, and whether it is.

use crate::probes::values::Values;
use crate::text::clip;
use serde_json::{Value, json};

/// Conditions that must all hold.
pub struct Matcher(pub Vec<Condition>);

pub enum Condition {
    Equals(Value),
    Contains(String),
    Lacks(String),
    OneOf(Vec<Matcher>),
    Min(f64),
    Max(f64),
    /// Of the length in characters.
    Chars(Matcher),
    /// Every character is one of these.
    MadeOf(String),
    Present(bool),
}

pub enum Observed {
    Absent,
    /// It has a type, so that "1" is not 1.
    Json(Value),
    /// Output, a file or a header. It has no type, and blank space at its end does not count.
    Text(String),
}

impl Matcher {
    pub fn holds(&self, observed: &Observed, values: &Values) -> bool {
        self.0
            .iter()
            .all(|condition| condition.holds(observed, values))
    }

    /// As words that follow the subject's name.
    pub fn describe(&self, values: &Values) -> String {
        let each = Vec::from_iter(self.0.iter().map(|condition| condition.describe(values)));
        each.join(" and ")
    }
}

impl Condition {
    fn holds(&self, observed: &Observed, values: &Values) -> bool {
        let is_absent = matches!(observed, Observed::Absent);
        match self {
            Condition::Present(is_wanted) => *is_wanted != is_absent,
            Condition::OneOf(choices) => {
                choices.iter().any(|choice| choice.holds(observed, values))
            }
            Condition::Lacks(part) => is_absent || !observed.text().contains(&values.text(part)),
            _ if is_absent => false,
            Condition::Equals(wanted) => observed.equals(&values.json(wanted)),
            Condition::Contains(part) => observed.text().contains(&values.text(part)),
            Condition::Min(least) => observed.number().is_some_and(|number| number >= *least),
            Condition::Max(most) => observed.number().is_some_and(|number| number <= *most),
            Condition::Chars(length) => observed.string().is_some_and(|text| {
                length.holds(&Observed::Json(json!(text.chars().count())), values)
            }),
            Condition::MadeOf(allowed) => observed
                .string()
                .is_some_and(|text| text.chars().all(|c| allowed.contains(c))),
        }
    }

    fn describe(&self, values: &Values) -> String {
        let shown = |text: &str| json!(clip(&values.text(text), 300));
        match self {
            Condition::Equals(Value::String(text)) => format!("is {}", shown(text)),
            Condition::Equals(value) => {
                format!("is {}", clip(&values.json(value).to_string(), 300))
            }
            Condition::Contains(part) => format!("contains {}", shown(part)),
            Condition::Lacks(part) => format!("lacks {}", shown(part)),
            Condition::OneOf(choices) => {
                Vec::from_iter(choices.iter().map(|choice| choice.describe(values))).join(", or ")
            }
            Condition::Min(least) => format!("is at least {least}"),
            Condition::Max(most) => format!("is at most {most}"),
            Condition::Chars(length) => format!("has a length that {}", length.describe(values)),
            Condition::MadeOf(allowed) => format!("is made of {}", shown(allowed)),
            Condition::Present(true) => "is there".into(),
            Condition::Present(false) => "is not there".into(),
        }
    }
}

impl Observed {
    pub fn json(value: Option<&Value>) -> Observed {
        value.cloned().map_or(Observed::Absent, Observed::Json)
    }

    pub fn from_text(text: Option<impl Into<String>>) -> Observed {
        text.map_or(Observed::Absent, |text| Observed::Text(text.into()))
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
        }
    }

    fn equals(&self, wanted: &Value) -> bool {
        match (self, wanted) {
            (Observed::Json(value), _) => is_same(value, wanted),
            (Observed::Text(text), Value::String(wanted)) => text.trim_end() == wanted.trim_end(),
            (Observed::Text(text), _) => {
                serde_json::from_str(text).is_ok_and(|value| is_same(&value, wanted))
            }
            (Observed::Absent, _) => false,
        }
    }

    fn string(&self) -> Option<&str> {
        match self {
            Observed::Text(text) => Some(text.trim_end()),
            Observed::Json(value) => value.as_str(),
            Observed::Absent => None,
        }
    }

    /// What `contains` and `lacks` search: a string itself, or any other value as JSON.
    fn text(&self) -> String {
        match self {
            Observed::Text(text) | Observed::Json(Value::String(text)) => text.clone(),
            Observed::Json(value) => value.to_string(),
            Observed::Absent => String::new(),
        }
    }

    fn number(&self) -> Option<f64> {
        match self {
            Observed::Text(text) => text.trim().parse().ok(),
            Observed::Json(value) => value.as_f64(),
            Observed::Absent => None,
        }
    }
}

/// Some languages write 3 as 3.0.
fn is_same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => left.as_f64() == right.as_f64(),
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len()
                && left
                    .iter()
                    .zip(right)
                    .all(|(left, right)| is_same(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            let is_in_right =
                |(name, value)| right.get(name).is_some_and(|other| is_same(value, other));
            left.len() == right.len() && left.iter().all(is_in_right)
        }
        _ => left == right,
    }
}
