//! `FURTHER_CHECKS.yml`: all that a hand-out says of the hidden checks.

use super::field::{Field, Problem};
use super::yaml::{self, Yaml};

const OPENING: &str = "\
# The reviewer will run further checks, which are hidden from you. Like those in CHECKS.yml, they
# score only what PROMPT.md says. They help to decide the rows and gates below, so your own run
# of takehome grade is not the last word on these.
";

/// The file's text, unless there are no `ids` to name.
pub fn write(ids: &[&str]) -> Option<String> {
    if ids.is_empty() {
        return None;
    }
    Some(format!("{OPENING}decides: {}\n", serde_json::json!(ids)))
}

pub fn read(text: &str) -> Result<Vec<String>, Problem> {
    let file = Yaml::Map(yaml::parse(text)?);
    let keys = Field::file(&file).keys("key of this file", &["decides"])?;
    let ids = keys.need("decides")?.items()?;
    ids.into_iter().map(Field::text).collect()
}
