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

#[test]
#[ignore = "needs Python"]
fn a_start_that_costs_three_processor_seconds_on_another_thread() {
    let spin = "import threading, time
def spin():
    while time.process_time() < 3: pass
thread = threading.Thread(target=spin); thread.start(); thread.join()
if not ENDPOINT:";
    let case = Case::new("quote-proxy", "careful", HUMAN).edit("if not ENDPOINT:", spin);
    case.only("boot_without_endpoint").moves_nothing();
}
