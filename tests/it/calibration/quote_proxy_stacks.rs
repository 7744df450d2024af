//! Right answers on everyday stacks, none with a run.sh. Each must get every machine point.

use super::{Case, quote_proxy::HUMAN};

fn gets_full_marks(example: &str, runtime: &str) {
    let case = Case::new("quote-proxy", example, HUMAN);
    let result = case.allow_findings().moves_nothing();
    assert_eq!(result["points"], 14);
    let recorded = result["start"]["runtime"].as_str().unwrap();
    assert!(recorded.contains(runtime), "{recorded}");
}

#[test]
#[ignore = "needs Python and PyPI"]
fn fastapi() {
    gets_full_marks("fastapi", "Python 3.");
}

#[test]
#[ignore = "needs Node and npm's registry"]
fn express_with_typescript() {
    gets_full_marks("express-ts", "node v");
}

#[test]
#[ignore = "needs Go"]
fn go_under_cmd() {
    gets_full_marks("go-cmd", "go1.");
}

#[test]
#[ignore = "needs Java"]
fn java_in_several_files() {
    gets_full_marks("java-files", "version");
}
