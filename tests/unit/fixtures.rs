//! The scorecard's fixture reader.

mod generate;

use crate::fixtures::parse;
use crate::text_file::decode;

#[test]
fn generated_fixtures_read_the_same_in_every_encoding_or_name_a_line() {
    let clean = include_str!("../../packets/scorecard/starter/fixtures/tasks.jsonl");
    generate::for_each_seed(|generator| {
        let text = generator.mutant(&[clean], &["\n", "\"", "null", "{", ",", " ", "\\"]);
        let tasks = parse(&text);
        assert!(
            tasks
                .as_ref()
                .err()
                .is_none_or(|cause| cause.starts_with("line ")),
            "{text}"
        );
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16 = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_be_bytes));
        assert_eq!(parse(&decode(windows.as_bytes())), tasks);
        assert_eq!(parse(&decode(&utf16)), tasks);
    });
}
