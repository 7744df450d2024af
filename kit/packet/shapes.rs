//! The small shapes that several keys share: ids, paths, pointers, variables and headers.

use super::field::{Field, Reading, refuse_at};
use crate::probes::{exercise::Shape, exercise::Variables, values::is_file};
use crate::text::is_in_a_word;

/// The grader sets these itself.
const RESERVED_VARIABLES: [&str; 3] = ["PORT", "PATH", "HOME"];
const RESERVED_HEADERS: [&str; 2] = ["content-length", "transfer-encoding"];

pub fn check_version(file: &Field) -> Reading<()> {
    let version = file.need("version")?;
    if version.number() != Some(1.0) {
        return version.refuse("must be 1, the only version that this takehome reads");
    }
    Ok(())
}

/// Fit for a table's heading, a mark on the command line and a folder's name.
pub fn id(field: &Field) -> Reading<String> {
    let id = field.text()?;
    let is_plain = |c: char| is_in_a_word(c) || "_-. ".contains(c);
    if id.is_empty() || id.chars().count() > 100 || !id.chars().all(is_plain) {
        let cause = "may hold only letters, digits, spaces and _-., and 100 at most";
        return refuse_at(field.line, &id, cause);
    }
    Ok(id)
}

/// For the shapes that are one text.
pub fn text(field: &Field, shape: Shape) -> Reading<String> {
    match shape {
        Shape::Variable => variable(field),
        Shape::File => file(field),
        Shape::Route => route(field),
        Shape::Pointer => pointer(field),
        Shape::Header => header_name(field),
        Shape::Status => shaped(field, "a status from 100 to 599", |text| {
            matches!(text.parse(), Ok(100..=599))
        }),
        _ => field.filled_text(),
    }
}

pub fn texts(field: &Field) -> Reading<Vec<String>> {
    field.list(Field::filled_text)
}

pub fn file(field: &Field) -> Reading<String> {
    shaped(field, "a relative path such as audit/last.json", is_file)
}

/// The empty one is the whole document.
pub fn pointer(field: &Field) -> Reading<String> {
    let shape = "a JSON pointer, which starts with /, such as /text";
    shaped(field, shape, |text| {
        text.is_empty() || text.starts_with('/')
    })
}

pub fn route(field: &Field) -> Reading<String> {
    shaped(field, "a path such as /v1/summary", |path| {
        path.starts_with('/') && !path.contains(|c: char| c.is_whitespace() || c.is_control())
    })
}

pub fn method(field: &Field) -> Reading<String> {
    let is_method = |word: &str| is_ascii_word(word, "") && !word.contains(char::is_numeric);
    Ok(shaped(field, "a method such as GET", is_method)?.to_uppercase())
}

fn variable(field: &Field) -> Reading<String> {
    let is_variable = |name: &str| is_ascii_word(name, "_") && !name.starts_with(char::is_numeric);
    let name = shaped(field, "a variable's name", is_variable)?;
    if RESERVED_VARIABLES.contains(&name.as_str()) {
        return field.refuse(&format!("cannot be used: the grader sets {name} itself"));
    }
    Ok(name)
}

pub fn variables(field: &Field) -> Reading<Variables> {
    field.pairs(variable, without_nul)
}

fn header_name(field: &Field) -> Reading<String> {
    shaped(field, "a header's name", |name| is_ascii_word(name, "-_."))
}

/// `None` is a header that is taken away.
pub fn headers(field: &Field) -> Reading<Vec<(String, Option<String>)>> {
    field.pairs(header_name, header_value)
}

fn header_value(entry: &Field) -> Reading<Option<String>> {
    if RESERVED_HEADERS.contains(&entry.name.to_lowercase().as_str()) {
        return entry.refuse("is worked out from the body");
    }
    match entry.text_or_null()? {
        Some(value) if value.contains(char::is_control) => entry.refuse("must be one line"),
        value => Ok(value),
    }
}

/// A variable or an argument, which the system ends at a NUL.
pub fn without_nul(field: &Field) -> Reading<Option<String>> {
    match field.text_or_null()? {
        Some(text) if text.contains('\0') => field.refuse("cannot hold a NUL character"),
        text => Ok(text),
    }
}

/// Text for which `fits` holds. `shape` says in words what that takes.
fn shaped(field: &Field, shape: &str, fits: fn(&str) -> bool) -> Reading<String> {
    match field.text() {
        Ok(text) if fits(&text) => Ok(text),
        _ => field.refuse(&format!("must be {shape}")),
    }
}

/// Whether it is letters, digits and `marks`.
fn is_ascii_word(text: &str, marks: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || marks.contains(c);
    !text.is_empty() && text.chars().all(is_plain)
}
