//! Reads JSON that we wrote ourselves. A field that is missing, or of another type, is an error
//! that names it, and never an empty value.

use serde_json::Value;

#[derive(Clone, Copy)]
pub struct JsonObject<'a>(pub &'a Value);

impl<'a> JsonObject<'a> {
    pub fn text(self, name: &str) -> Result<String, String> {
        self.get(name, "text", Value::as_str).map(str::to_owned)
    }

    pub fn number(self, name: &str) -> Result<f64, String> {
        self.get(name, "a number", Value::as_f64)
    }

    pub fn whole_number(self, name: &str) -> Result<u64, String> {
        self.get(name, "a whole number", Value::as_u64)
    }

    pub fn flag(self, name: &str) -> Result<bool, String> {
        self.get(name, "true or false", Value::as_bool)
    }

    pub fn object(self, name: &str) -> Result<JsonObject<'a>, String> {
        self.get(name, "an object", |value| {
            value.is_object().then_some(JsonObject(value))
        })
    }

    pub fn texts(self, name: &str) -> Result<Vec<String>, String> {
        let items = self.get(name, "a list", Value::as_array)?;
        let texts: Option<Vec<String>> = items
            .iter()
            .map(|item| item.as_str().map(str::to_owned))
            .collect();
        texts.ok_or_else(|| format!("{name} must be a list of texts"))
    }

    /// Each object in a list, through `read`.
    pub fn list<T>(
        self,
        name: &str,
        read: impl Fn(JsonObject) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        let items = self.get(name, "a list", Value::as_array)?;
        items.iter().map(|item| read(JsonObject(item))).collect()
    }

    /// Each field of an object with its name, through `read`.
    pub fn each<T>(
        self,
        name: &str,
        read: impl Fn(&str, JsonObject) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        let fields = self.get(name, "an object", Value::as_object)?;
        fields
            .iter()
            .map(|(key, value)| read(key, JsonObject(value)))
            .collect()
    }

    /// `None` when the field is absent or null. `read` is one of the methods above.
    pub fn optional<T>(
        self,
        name: &str,
        read: fn(Self, &str) -> Result<T, String>,
    ) -> Result<Option<T>, String> {
        if self.0[name].is_null() {
            return Ok(None);
        }
        read(self, name).map(Some)
    }

    fn get<T>(self, name: &str, kind: &str, read: fn(&'a Value) -> Option<T>) -> Result<T, String> {
        read(&self.0[name]).ok_or_else(|| format!("{name} must be {kind}"))
    }
}
