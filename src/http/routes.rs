//! From a request to its handler's response.

use super::{Request, Response};
use crate::error::{Error, INTERNAL, METHOD_NOT_ALLOWED, NOT_FOUND};
use std::panic::{self, AssertUnwindSafe};

/// A method, a path and their handler. A path has one route, and `GET` serves `HEAD` too.
pub type Route<State> = (&'static str, &'static str, Handler<State>);
type Handler<State> = fn(&State, &Request) -> Result<Response, Error>;

pub fn dispatch<S>(state: &S, routes: &[Route<S>], request: &Request) -> Response {
    let route = routes
        .iter()
        .find(|(_, path, _)| *path == request.head.path);
    let Some(&(method, _, handler)) = route else {
        return not_found(routes);
    };
    let allowed = if method == "GET" { "GET, HEAD" } else { method };
    if !allowed
        .split(", ")
        .any(|method| method == request.head.method)
    {
        let error = METHOD_NOT_ALLOWED.because(format!("use {method}"));
        return Response::from(error).with("Allow", allowed);
    }
    match panic::catch_unwind(AssertUnwindSafe(|| handler(state, request))) {
        Ok(Ok(response)) => response,
        Ok(Err(error)) => error.into(),
        Err(_panic) => INTERNAL
            .because("the handler panicked; the log says where")
            .into(),
    }
}

fn not_found<S>(routes: &[Route<S>]) -> Response {
    let paths: Vec<&str> = routes.iter().map(|(_, path, _)| *path).collect();
    NOT_FOUND
        .because(format!("use {}", paths.join(" or ")))
        .into()
}
