//! The small shapes that several keys share: paths, pointers, variables and headers.

use crate::packet::field::{Field, Problem};
use crate::probes::exercise::Variables;
pub use crate::probes::values::is_file;

pub const FILE: &str = "a relative path such as audit/last.json";
pub const POINTER: &str = "a JSON pointer, which starts with /, such as /text";
const VARIABLE: &str = "a variable's name";
/// The grader sets these itself.
const RESERVED_VARIABLES: [&str; 3] = ["PORT", "PATH", "HOME"];
const RESERVED_HEADERS: [&str; 2] = ["content-length", "transfer-encoding"];

pub fn texts(field: Field) -> Result<Vec<String>, Problem> {
    field.items()?.into_iter().map(Field::filled_text).collect()
}

pub fn file(field: Field) -> Result<String, Problem> {
    field.shaped(FILE, is_file)
}

pub fn pointer(field: Field) -> Result<String, Problem> {
    field.shaped(POINTER, is_pointer)
}

pub fn route(field: Field) -> Result<String, Problem> {
    field.shaped("a path such as /v1/summary", |path| {
        path.starts_with('/') && !path.contains(|c: char| c.is_whitespace() || c.is_control())
    })
}

pub fn variable(field: Field) -> Result<String, Problem> {
    let name = field.shaped(VARIABLE, is_variable)?;
    not_reserved(field, &name)?;
    Ok(name)
}

/// A field's key, for which `fits` must hold.
pub fn key(field: Field, shape: &str, fits: fn(&str) -> bool) -> Result<String, Problem> {
    if !fits(field.name) {
        return Err(field.wrong(format!("must be {shape}")));
    }
    Ok(field.name.into())
}

pub fn variables(field: Field) -> Result<Variables, Problem> {
    let mut variables = Vec::new();
    for entry in field.entries()? {
        let name = key(entry, VARIABLE, is_variable)?;
        not_reserved(entry, &name)?;
        variables.push((name, without_nul(entry)?));
    }
    Ok(variables)
}

/// `None` is a header that is taken away.
pub fn headers(field: Field) -> Result<Vec<(String, Option<String>)>, Problem> {
    let mut headers = Vec::new();
    for entry in field.entries()? {
        let name = header_name(entry)?;
        if RESERVED_HEADERS.contains(&name.to_lowercase().as_str()) {
            return Err(entry.wrong("is worked out from the body"));
        }
        let value = entry.text_or_null()?;
        if value
            .as_ref()
            .is_some_and(|value| value.contains(char::is_control))
        {
            return Err(entry.wrong("must be one line"));
        }
        headers.push((name, value));
    }
    Ok(headers)
}

pub fn header_name(field: Field) -> Result<String, Problem> {
    key(field, "a header's name", |name| {
        !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    })
}

/// A variable or an argument, which the system ends at a NUL.
pub fn without_nul(field: Field) -> Result<Option<String>, Problem> {
    match field.text_or_null()? {
        Some(text) if text.contains('\0') => Err(field.wrong("cannot hold a NUL character")),
        text => Ok(text),
    }
}

/// The empty one is the whole document.
pub fn is_pointer(pointer: &str) -> bool {
    pointer.is_empty() || pointer.starts_with('/')
}

fn is_variable(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
    name.starts_with(|c: char| is_plain(c) && !c.is_ascii_digit()) && name.chars().all(is_plain)
}

fn not_reserved(field: Field, name: &str) -> Result<(), Problem> {
    if RESERVED_VARIABLES.contains(&name) {
        return Err(field.wrong(format!("cannot be used: the grader sets {name} itself")));
    }
    Ok(())
}
