//! The worked example, which is not built in. `verify` grades its sample and its wrong answers.

use super::Case;
use crate::support::repository;

#[test]
#[ignore = "needs Node and Python"]
fn an_answer_of_another_design_gets_every_machine_point() {
    let packet = repository("packets/chat-service");
    let mut case = Case::new("chat-service", "node", "failures_doc=review");
    case.flags = vec!["--packet".into(), packet.to_str().unwrap().into()];
    assert_eq!(case.moves_nothing()["points"], 26);
}
