//! Calls of tools, and values that fit a schema.

use super::chat::{CHAT, SCRIPTED, chat, stored_cassette};
use super::streams::{chunks, joined};
use crate::support::server::{Reply, Server};
use serde_json::{Value, json};

fn tool(name: &str) -> Value {
    json!({"type": "function", "function": {"name": name}})
}

/// The reply to a request whose one tool takes `parameters`.
fn call_with(endpoint: &Server, parameters: Value) -> Reply {
    let mut tool = tool("f");
    tool["function"]["parameters"] = parameters;
    endpoint.post(CHAT, chat(json!({"tools": [tool]})))
}

fn arguments(reply: &Reply) -> Value {
    let text = &reply.json["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"];
    serde_json::from_str(text.as_str().expect(&reply.body)).unwrap()
}

#[test]
fn tool_choice_and_the_last_message_decide_what_is_called() {
    let endpoint = Server::endpoint(&[]);
    let tools = ["first", "findCapital", "get_time"].map(tool);
    let allowed =
        json!({"type": "allowed_tools", "allowed_tools": {"mode": "auto", "tools": [tools[2]]}});
    let greeting = json!([{"role": "user", "content": "Hello"}]);
    let result = json!([greeting[0], {"role": "assistant", "content": null, "tool_calls": []}, {"role": "tool", "content": "4"}]);
    for (fields, called) in [
        (json!({}), Some("findCapital")),
        (
            json!({"tool_choice": "auto", "messages": greeting}),
            Some("first"),
        ),
        (json!({"tool_choice": "required"}), Some("findCapital")),
        (json!({"tool_choice": tools[2]}), Some("get_time")),
        (json!({"tool_choice": allowed}), Some("get_time")),
        (
            json!({"tool_choice": "required", "messages": result}),
            Some("first"),
        ),
        (json!({"tool_choice": "none"}), None),
        (json!({"messages": result}), None),
    ] {
        let mut body = chat(fields);
        body["tools"] = json!(tools);
        let choice = &endpoint.post(CHAT, &body).json["choices"][0];
        let message = &choice["message"];
        assert_eq!(
            message["tool_calls"][0]["function"]["name"].as_str(),
            called,
            "{body}"
        );
        let (content, reason) = match called {
            Some(_) => (None, "tool_calls"),
            None => (Some(SCRIPTED), "stop"),
        };
        assert_eq!(
            (message["content"].as_str(), &choice["finish_reason"]),
            (content, &json!(reason))
        );
    }
}

#[test]
fn a_streamed_call_opens_with_its_name_and_then_spells_its_arguments() {
    let mut tool = tool("f");
    tool["function"]["parameters"] = json!({"properties": {"city": {"type": "string"}}});
    let chunks =
        chunks(&Server::endpoint(&[]).post(CHAT, chat(json!({"tools": [tool], "stream": true}))));
    let opening = &chunks[1]["choices"][0]["delta"]["tool_calls"][0];
    assert_eq!(
        opening,
        &json!({"index": 0, "id": opening["id"].as_str().unwrap(), "type": "function", "function": {"name": "f", "arguments": ""}})
    );
    assert_eq!(
        joined(&chunks, "/tool_calls/0/function/arguments"),
        r#"{"city":"scripted"}"#
    );
    assert_eq!(
        chunks.last().unwrap()["choices"][0]["finish_reason"],
        "tool_calls"
    );
}

#[test]
fn a_call_that_cannot_be_made_is_refused_with_its_cause() {
    let (script, cassette) = (Server::endpoint(&[]), stored_cassette());
    for (endpoint, fields, cause) in [
        (
            &script,
            json!({"tools": [{"name": "f"}]}),
            "tools must be a list of",
        ),
        (&script, json!({"tool_choice": "required"}), "not in tools"),
        (
            &script,
            json!({"tools": [tool("f")], "tool_choice": tool("g")}),
            "not in tools",
        ),
        (
            &script,
            json!({"tools": [tool("f")], "tool_choice": "any"}),
            "tool_choice must be",
        ),
        (&cassette, json!({"tools": [tool("f")]}), "carry only text"),
    ] {
        let reply = endpoint.post(CHAT, chat(fields));
        assert!(
            reply.status == 400 && reply.body.contains(cause),
            "{reply:?}"
        );
    }
    let unused = chat(json!({"tools": [tool("f")], "tool_choice": "none"}));
    assert_eq!(cassette.post(CHAT, unused).status, 200);
}

#[test]
fn arguments_fit_their_schema() {
    let endpoint = Server::endpoint(&[]);
    let link = json!({"$ref": "#/$defs/link"});
    let definitions = json!({"link": {"properties": {"next": {"anyOf": [link, {"type": "null"}]}}, "required": ["next"]}});
    for (schema, value) in [
        (json!({"type": "string", "enum": ["c", "f"]}), json!("c")),
        (json!({"const": null}), json!(null)),
        (
            json!({"type": "string", "pattern": "^A.$", "examples": ["A1"]}),
            json!("A1"),
        ),
        (json!({"type": "integer", "default": 7}), json!(7)),
        (json!({"type": ["boolean", "null"]}), json!(true)),
        (
            json!({"type": "string", "format": "date"}),
            json!("2030-01-01"),
        ),
        (json!({"type": "string", "maxLength": 2}), json!("sc")),
        (
            json!({"type": "string", "minLength": 10}),
            json!("scriptedxx"),
        ),
        (
            json!({"type": "integer", "minimum": 12, "multipleOf": 5}),
            json!(15),
        ),
        (json!({"type": "integer", "exclusiveMinimum": 1}), json!(2)),
        (
            json!({"type": "integer", "exclusiveMaximum": -3}),
            json!(-4),
        ),
        (
            json!({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}),
            json!(0.5),
        ),
        (
            json!({"type": "array", "items": {"type": "integer"}, "minItems": 2, "uniqueItems": true}),
            json!([1, 2]),
        ),
        (
            json!({"type": "array", "items": {"type": "integer", "maximum": 1}, "minItems": 3}),
            json!([1, -1, -2]),
        ),
        (
            json!({"type": "array", "items": {"type": "integer", "minimum": 0, "maximum": 1}, "minItems": 3}),
            json!([1, 1, 1]),
        ),
        (
            json!({"type": "array", "prefixItems": [{"const": 4}, {"type": "null"}]}),
            json!([4, null]),
        ),
        (json!({"type": "array", "maxItems": 0}), json!([])),
        (
            json!({"allOf": [{"properties": {"a": {"const": 1}}}, {"properties": {"b": {"const": 2}}}]}),
            json!({"a": 1, "b": 2}),
        ),
        (
            json!({"type": "integer", "oneOf": [{"minimum": 9}, {"maximum": 0}]}),
            json!(9),
        ),
        (
            json!({"minProperties": 1, "additionalProperties": {"type": "integer"}}),
            json!({"scripted0": 1}),
        ),
        (link.clone(), json!({"next": {"next": null}})),
    ] {
        let parameters = json!({"type": "object", "properties": {"x": schema}, "required": ["x"], "$defs": definitions});
        assert_eq!(
            arguments(&call_with(&endpoint, parameters)),
            json!({"x": value}),
            "{schema}"
        );
    }
    assert_eq!(arguments(&call_with(&endpoint, Value::Null)), json!({}));
}

#[test]
fn a_schema_with_no_value_of_a_fair_size_is_refused() {
    let endpoint = Server::endpoint(&[]);
    let mut deep = json!({});
    for _ in 0..110 {
        deep = json!({"type": "array", "minItems": 1, "items": deep});
    }
    for schema in [
        json!({"$ref": "#"}),
        json!({"$ref": "#/nowhere"}),
        json!({"type": "integer", "minimum": 2, "maximum": 1}),
        json!({"type": "string", "minLength": 1_u64 << 40}),
        json!({"type": "array", "minItems": 1_u64 << 40}),
        deep,
    ] {
        let reply = call_with(
            &endpoint,
            json!({"properties": {"x": schema}, "required": ["x"]}),
        );
        assert!(
            reply.status == 400 && reply.body.contains("no value can be made up"),
            "{schema}"
        );
    }
}

#[test]
fn a_response_format_gets_json() {
    let endpoint = Server::endpoint(&[]);
    let schema = json!({"schema": {"properties": {"n": {"type": "integer"}}}});
    for (kind, value) in [
        ("json_schema", json!({"n": 1})),
        ("json_object", json!({"text": SCRIPTED})),
    ] {
        let reply = endpoint.post(
            CHAT,
            chat(json!({"response_format": {"type": kind, "json_schema": schema}})),
        );
        assert_eq!(
            reply.json["choices"][0]["message"]["content"],
            value.to_string()
        );
    }
}
