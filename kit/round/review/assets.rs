//! The files of the marking page: each one's path under the token's URL, its content type and its text.

pub const ASSETS: &[(&str, &str, &str)] = &[
    (
        "",
        "text/html; charset=utf-8",
        include_str!("web/index.html"),
    ),
    (
        "colours.css",
        "text/css; charset=utf-8",
        include_str!("../colours.css"),
    ),
];
