//! Both sides of each limit on a reply and on JSON. The memory that they save is measured by
//! tests/scripts/faults.py.

use crate::support::mock::{Mock, ok};
use crate::support::server::Server;

/// An object with `field`, and a list of `count` times `item`. That is `count + 3` values.
fn padded(field: &str, item: &str, count: usize) -> String {
    let items = vec![item; count].join(",");
    format!(r#"{{"{field}": "hi", "more": [{items}]}}"#)
}

/// An item, and the most of it that `padded` may hold.
const MOST: [(&str, usize); 2] = [("0", 9997), ("{}", 1999)];

#[test]
fn a_body_may_reach_the_limits_on_values_but_not_pass_them() {
    let proxy = Server::proxy(&Mock::echo().url("/"), &[]);
    for (item, most) in MOST {
        assert_eq!(
            proxy.post("/v1/quote", padded("prompt", item, most)).status,
            200
        );
        let refused = proxy.post("/v1/quote", padded("prompt", item, most + 1));
        assert_eq!(refused.error(), (413, "too_large"));
        assert_eq!(
            refused.json["message"],
            "keep the body within 10,000 JSON values, of which 2,000 may be objects"
        );
    }
    assert_eq!(proxy.quote(&r#"{"a":[1,2]},"#.repeat(9000)).status, 200);
}

#[test]
fn a_reply_may_reach_the_limits_on_values_but_not_pass_them() {
    let ask = |reply| Server::proxy(&Mock::always(ok(reply)).url("/"), &[]).quote("hi");
    for (item, most) in MOST {
        assert_eq!(ask(padded("text", item, most)).status, 200);
        assert_eq!(
            ask(padded("text", item, most + 1)).error(),
            (502, "upstream_bad_reply")
        );
    }
    let event = "data: {\"choices\": [{\"delta\": {\"content\": \"a\"}}]}\n\n";
    assert_eq!(ask(event.repeat(5000) + "data: [DONE]").status, 200);
}

#[test]
fn a_reply_may_reach_a_mebibyte_but_not_pass_it() {
    for (length, status) in [(1 << 20, 200), ((1 << 20) + 1, 502)] {
        let mock = Mock::always(ok(format!(r#"{{"text":"{}"}}"#, "a".repeat(length - 11))));
        assert_eq!(
            Server::proxy(&mock.url("/"), &[]).quote("hi").status,
            status
        );
    }
}
