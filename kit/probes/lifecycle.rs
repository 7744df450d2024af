//! When a program refuses to start, where it listens, and whether it stops when told.

use super::{Arguments, Program, Trial};
use crate::endpoint::script::ScriptWord;
use crate::outcome::{CheckOutcome, NotPassed, expect, fail, review};
use crate::process::{Output, wait_until};
use crate::submission::server::{ServerPorts, variable_names};
use crate::text::mentions;
use std::{net::TcpListener, time::Duration};

const IN_USE_SIGNS: [&str; 3] = ["already in use", "addrinuse", "address in use"];
const TERM_GRACE: Duration = Duration::from_secs(5);

pub fn refuses_to_boot(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let code = arguments.number("exit").unwrap_or(2) as i32;
    let mut program = Program::new(trial)?;
    for value in [None, Some("")] {
        program.set_variable(arguments.text("variable"), value);
        if program.is_server() {
            server_refuses(&mut program, code)?;
        } else {
            let exchange = program.ask(&[ScriptWord::Ok.into()])?;
            exchange.expect(exchange.exit_code() == Some(code), &format!("exit {code}"))?;
        }
    }
    Ok(())
}

/// A bind can be too brief to see. With the port held it fails instead, which cannot be missed.
fn server_refuses(program: &mut Program, code: i32) -> CheckOutcome {
    let ports = ServerPorts::claim(program.trial.submission, program.trial.exercise.port)?;
    let free = exits_unbound(program, &ports, code, "")?;

    let hold = |port| ["127.0.0.1", "::1"].map(|host| TcpListener::bind((host, port)));
    let _held = Vec::from_iter(ports.numbers().into_iter().map(hold));
    let taken = exits_unbound(program, &ports, code, " and the port taken")?;
    if mentions(&taken.text(), &IN_USE_SIGNS) && !mentions(&free.text(), &IN_USE_SIGNS) {
        return review(&format!(
            "With its port taken, it seems to complain of that. Does it bind the port before it checks the variable?\n{}",
            taken.summary()
        ));
    }
    Ok(())
}

/// Starts the server, which must end with `code` before it listens. `also` ends what was sent.
fn exits_unbound(
    program: &mut Program,
    ports: &ServerPorts,
    code: i32,
    also: &str,
) -> CheckOutcome<Output> {
    let env = program.env();
    let (process, listened) = ports.start(&program.work_dir, &env)?;
    let output = program.work_dir.finish(process);
    let is_late = listened.is_none() && output.status.is_none();
    program.trial.note_time(is_late);
    let received = match listened {
        Some(address) => format!("it listened on {address}"),
        None if output.code() == Some(code) => return Ok(output),
        None => output.summary(),
    };
    program.script.clear();
    let (names, changes) = (variable_names(&env), program.circumstances());
    let sent = format!("the start command, given {names}{changes}{also}");
    let expected = format!("exit {code} within 10 s, before the port is touched");
    fail(&sent, &expected, &received)
}

pub fn listens_on_loopback(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let addresses = Program::new(trial)?.server()?.addresses();
    match addresses.iter().find(|address| !address.ip().is_loopback()) {
        Some(open) => review(&format!(
            "It listens on {}, beyond loopback. Do the notes give a reason that the rubric allows?",
            open.ip()
        )),
        None if addresses.is_empty() => {
            Err(NotPassed::Blocked("it stopped listening at once".into()))
        }
        None => Ok(()),
    }
}

pub fn ends_on_sigterm(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let mut program = Program::new(trial)?;
    // An answer shows that it has finished starting, and so has set up its signals.
    program.ask(&[ScriptWord::Ok.into()])?;
    let server = program.server()?;
    server.process.signal("TERM");
    trial.note_time(true);
    let has_ended = wait_until(TERM_GRACE, || server.is_dead());
    let sent = "SIGTERM to its process group";
    let expected = "no process and no listener after 5 s";
    expect(has_ended, sent, expected, "it is still running")
}
