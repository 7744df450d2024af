//! Makes up a value that fits a JSON Schema, for a tool's arguments or a structured answer.

use super::behaviour::{OrRefusal, error};
use crate::json::{canonical, list};
use serde_json::{Map, Value, json};

/// For the schemas read and the text made. References let a short schema stand for a vast value.
const MAX_WORK_BYTES: usize = 1 << 20;
/// What reading a schema costs on top of its length.
const STEP_BYTES: usize = 32;
/// In levels and references. It keeps within the small stack of a connection's thread.
const MAX_DEPTH: usize = 80;
const FORMATS: [(&str, &str); 11] = [
    ("date", "2030-01-01"),
    ("date-time", "2030-01-01T00:00:00Z"),
    ("duration", "P1D"),
    ("email", "scripted@example.com"),
    ("hostname", "example.com"),
    ("ipv4", "192.0.2.1"),
    ("ipv6", "2001:db8::1"),
    ("time", "00:00:00Z"),
    ("uri", "https://example.com/"),
    ("uuid", "00000000-0000-4000-8000-000000000000"),
    ("uuid4", "00000000-0000-4000-8000-000000000000"),
];

/// The value as JSON text. With no schema, or one that names no type, the value is an object.
pub fn example(schema: &Value) -> OrRefusal<String> {
    let mut maker = ExampleMaker {
        root: schema,
        trail: Vec::new(),
        bytes_left: MAX_WORK_BYTES,
    };
    let cause = "no value can be made up for this schema: it is too large, endless or contradictory, or a $ref leads nowhere";
    Ok(maker.make(schema, 0).ok_or(error(400, cause))?.to_string())
}

struct ExampleMaker<'a> {
    root: &'a Value,
    /// The way down to here: each reference that was followed, and `None` for each level.
    trail: Vec<Option<String>>,
    bytes_left: usize,
}

impl ExampleMaker<'_> {
    /// `nth` is the value's place in an array, so that items differ.
    fn make(&mut self, schema: &Value, nth: usize) -> Option<Value> {
        let depth = self.trail.len();
        let flat = self.flatten(schema);
        let made = flat.and_then(|flat| self.make_flat(flat, nth));
        self.trail.truncate(depth);
        made
    }

    /// One schema that also holds what its `$ref` and its `allOf` say.
    fn flatten(&mut self, schema: &Value) -> Option<Value> {
        if self.bytes_left == 0 || self.trail.len() >= MAX_DEPTH || *schema == false {
            return None;
        }
        self.spend(STEP_BYTES + schema.to_string().len())?;
        let mut own = schema.as_object().cloned().unwrap_or_default();
        own.retain(|key, _| key != "$ref" && key != "allOf");
        let mut flat = Value::Object(own);
        let reference = schema["$ref"].as_str().map(str::to_owned);
        let mut parts = Vec::from_iter(list(&schema["allOf"]));
        if let Some(pointer) = &reference {
            // A type that holds itself does so once.
            if self.trail.iter().filter(|step| **step == reference).count() == 2 {
                return None;
            }
            parts.push(self.root.pointer(pointer.strip_prefix('#')?)?);
        }
        self.trail.push(reference);
        for part in parts {
            merge(&mut flat, &self.flatten(part)?);
        }
        Some(flat)
    }

    fn make_flat(&mut self, mut schema: Value, nth: usize) -> Option<Value> {
        if let Some(value) = schema.get("const") {
            return Some(value.clone());
        }
        for given in [list(&schema["enum"]), list(&schema["examples"])] {
            if !given.is_empty() {
                return Some(given[nth % given.len()].clone());
            }
        }
        if nth == 0 && !schema["default"].is_null() {
            return Some(schema["default"].take());
        }
        for key in ["anyOf", "oneOf"] {
            if let Value::Array(choices) = schema[key].take() {
                return self.first_that_works(&schema, &choices, nth);
            }
        }
        if let Value::Array(types) = &schema["type"] {
            let choices = Vec::from_iter(types.iter().map(|name| json!({"type": name})));
            schema["type"].take();
            return self.first_that_works(&schema, &choices, nth);
        }
        match schema["type"].as_str() {
            Some("null") => Some(Value::Null),
            Some("boolean") => Some(json!(nth.is_multiple_of(2))),
            Some("integer" | "number") => number(&schema, nth),
            Some("string") => self.string(&schema, nth),
            Some("array") => self.array(&schema),
            _ => self.object(&schema, nth),
        }
    }

    fn first_that_works(&mut self, shared: &Value, choices: &[Value], nth: usize) -> Option<Value> {
        for choice in choices {
            self.spend(STEP_BYTES)?;
            if let Some(made) = self.make(&json!({"allOf": [choice, shared]}), nth) {
                return Some(made);
            }
        }
        None
    }

    /// It has the optional properties too, where they can be made.
    fn object(&mut self, schema: &Value, nth: usize) -> Option<Value> {
        let mut made = Map::new();
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            if let Some(value) = self.make(property, nth) {
                made.insert(name.clone(), value);
            }
        }
        for name in list(&schema["required"]).iter().filter_map(Value::as_str) {
            if !made.contains_key(name) {
                let property = schema["properties"].get(name);
                let value = self.make(property.unwrap_or(&schema["additionalProperties"]), nth)?;
                made.insert(name.into(), value);
            }
        }
        for extra in made.len()..least(schema, "minProperties") {
            let value = self.make(&schema["additionalProperties"], nth)?;
            made.insert(format!("scripted{extra}"), value);
        }
        Some(made.into())
    }

    /// It has one item, unless the schema asks for another count.
    fn array(&mut self, schema: &Value) -> Option<Value> {
        // Older drafts list a tuple's items under `items`.
        let tuple = list(schema.get("prefixItems").unwrap_or(&schema["items"]));
        let (least, most) = (least(schema, "minItems"), most(schema, "maxItems"));
        let mut made = Vec::new();
        for nth in 0..least.max(tuple.len()).max(1).min(most) {
            match self.make(tuple.get(nth).unwrap_or(&schema["items"]), nth) {
                Some(item) => made.push(item),
                None => break,
            }
        }
        (made.len() >= least).then_some(made.into())
    }

    fn string(&mut self, schema: &Value, nth: usize) -> Option<Value> {
        if let Some((_, text)) = FORMATS.iter().find(|format| schema["format"] == format.0) {
            return Some(json!(text));
        }
        let mut text = match nth {
            0 => "scripted".to_owned(),
            _ => format!("{nth}scripted"),
        };
        let missing = least(schema, "minLength").saturating_sub(text.len());
        self.spend(missing)?;
        text += &"x".repeat(missing);
        text.truncate(most(schema, "maxLength"));
        Some(text.into())
    }

    fn spend(&mut self, bytes: usize) -> Option<()> {
        self.bytes_left = self.bytes_left.saturating_sub(bytes);
        (self.bytes_left > 0).then_some(())
    }
}

/// 1 if that is allowed, and otherwise a number at the edge or in the middle of the range.
fn number(schema: &Value, nth: usize) -> Option<Value> {
    let bound = |name: &str, otherwise: f64| schema[name].as_f64().unwrap_or(otherwise);
    let least = bound("minimum", f64::MIN);
    let above = bound("exclusiveMinimum", f64::MIN);
    let most = bound("maximum", f64::MAX);
    let below = bound("exclusiveMaximum", f64::MAX);
    let (low, high) = (least.max(above), most.min(below));
    let step = bound("multipleOf", 1.0);
    let nearest = (1.0_f64.max(low).min(high) / step).ceil();
    let nth = nth as f64;
    // The later ones are for an excluded edge, and for a range too narrow for items to differ.
    let steps = [nth, nth + 1.0, -nth - 1.0, 0.0, 1.0, -1.0].map(|offset| nearest + offset);
    let mut tries = Vec::from(steps.map(|count| count * step));
    if schema["type"] == "number" && schema["multipleOf"].is_null() {
        tries.push(low.midpoint(high));
    }
    let fits = |value: &f64| (least..=most).contains(value) && above < *value && *value < below;
    Some(canonical(&json!(tries.into_iter().find(fits)?)))
}

/// Adds to `schema` what `other` says and it does not.
fn merge(schema: &mut Value, other: &Value) {
    let (Some(fields), Some(others)) = (schema.as_object_mut(), other.as_object()) else {
        return;
    };
    for (key, value) in others {
        match fields.entry(key).or_insert(Value::Null) {
            own @ Value::Null => *own = value.clone(),
            Value::Array(names) if key == "required" => names.extend_from_slice(list(value)),
            own => merge(own, value),
        }
    }
}

fn least(schema: &Value, key: &str) -> usize {
    schema[key].as_u64().unwrap_or(0) as usize
}

fn most(schema: &Value, key: &str) -> usize {
    schema[key].as_u64().unwrap_or(u64::MAX) as usize
}
