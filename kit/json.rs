//! Reading JSON values.

use serde_json::{Value, json};

/// The error names the field.
type Parsed<T> = Result<T, String>;

/// JSON that we wrote ourselves. A field that is missing, or of another type, is an error that
/// names it, and never an empty value.
#[derive(Clone, Copy)]
pub struct JsonObject<'a>(pub &'a Value);

impl<'a> JsonObject<'a> {
    pub fn text(self, name: &str) -> Parsed<String> {
        self.get(name, "text", Value::as_str).map(str::to_owned)
    }

    pub fn number(self, name: &str) -> Parsed<f64> {
        self.get(name, "a number", Value::as_f64)
    }

    pub fn whole_number(self, name: &str) -> Parsed<u64> {
        self.get(name, "a whole number", Value::as_u64)
    }

    pub fn flag(self, name: &str) -> Parsed<bool> {
        self.get(name, "true or false", Value::as_bool)
    }

    pub fn object(self, name: &str) -> Parsed<Self> {
        self.get(name, "an object", Value::as_object)?;
        Ok(JsonObject(&self.0[name]))
    }

    pub fn texts(self, name: &str) -> Parsed<Vec<String>> {
        let texts = serde_json::from_value(self.0[name].clone());
        texts.map_err(|_| format!("{name} must be a list of texts"))
    }

    /// Each object in a list, through `read`.
    pub fn list<T>(self, name: &str, read: impl Fn(Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let items = self.get(name, "a list", Value::as_array)?;
        items.iter().map(|item| read(JsonObject(item))).collect()
    }

    /// `None` when the field is absent or null. `read` is one of the methods above.
    pub fn optional<T>(self, name: &str, read: fn(Self, &str) -> Parsed<T>) -> Parsed<Option<T>> {
        if self.0[name].is_null() {
            return Ok(None);
        }
        read(self, name).map(Some)
    }

    /// The same, for a field that is left out when it is empty.
    pub fn or_default<T: Default>(
        self,
        name: &str,
        read: fn(Self, &str) -> Parsed<T>,
    ) -> Parsed<T> {
        self.optional(name, read).map(Option::unwrap_or_default)
    }

    fn get<T>(self, name: &str, kind: &str, read: fn(&'a Value) -> Option<T>) -> Parsed<T> {
        read(&self.0[name]).ok_or_else(|| format!("{name} must be {kind}"))
    }
}

/// For writing an object whose absent fields are left out.
pub fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

/// Some languages write 3 as 3.0, so a whole float becomes an integer. No integer becomes a float,
/// since an id may have more digits than a float holds.
pub fn canonical(value: &Value) -> Value {
    let is_whole = |number: f64| number.fract() == 0.0 && number.abs() < i64::MAX as f64;
    let field = |(name, value): (&String, &Value)| (name.clone(), canonical(value));
    match (value, value.as_f64()) {
        (Value::Array(items), _) => items.iter().map(canonical).collect(),
        (Value::Object(fields), _) => fields.iter().map(field).collect(),
        (_, Some(number)) if value.is_f64() && is_whole(number) => json!(number as i64),
        _ => value.clone(),
    }
}

/// Anything but a string is written as JSON.
pub fn as_text(value: &Value) -> String {
    value.as_str().map_or(value.to_string(), String::from)
}

/// The items of an array, and none of anything else.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// Each value that holds no other, with the keys that lead to it after those given.
pub fn leaves<'a>(value: &'a Value, keys: &[&'a str]) -> Vec<(Vec<&'a str>, &'a Value)> {
    let under = |(key, value): (&'a String, _)| leaves(value, &[keys, &[key.as_str()]].concat());
    match value {
        Value::Object(fields) => fields.iter().flat_map(under).collect(),
        Value::Array(items) => items.iter().flat_map(|item| leaves(item, keys)).collect(),
        _ => vec![(keys.to_vec(), value)],
    }
}
