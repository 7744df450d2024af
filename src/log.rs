//! The log: one JSON object a line, on stderr.

use serde_json::Value;
use std::io::{self, Write};

/// Writes the object `fields` with `ts` and `event` added. Pass nothing that a peer wrote.
pub fn log(event: &str, mut fields: Value) {
    fields["ts"] = crate::timestamp().into();
    fields["event"] = event.into();
    // A closed stderr costs the line and must not cost the request.
    let _ = io::stderr().write_all(format!("{fields}\n").as_bytes());
}
