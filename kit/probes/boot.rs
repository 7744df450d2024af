//! How it starts: when it refuses to, and where it listens when it does.

use super::{arguments::Arguments, program::Program, trial::Trial};
use crate::endpoint::script::ScriptWord;
use crate::outcome::{CheckOutcome, NotPassed, expect, fail};
use crate::process::Output;
use crate::submission::server::{ServerPorts, variable_names};
use crate::text::mentions;
use std::net::{SocketAddr, TcpListener};

const IN_USE_SIGNS: [&str; 3] = ["already in use", "addrinuse", "address in use"];

pub fn refuses_to_boot(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let code = arguments.optional_number("exit").unwrap_or(2) as i32;
    let mut program = Program::new(trial)?;
    for value in [None, Some("")] {
        program.set_variable(arguments.text("variable"), value);
        if program.is_server() {
            server_refuses(trial, &mut program, code)?;
        } else {
            let exchange = program.ask(&[ScriptWord::Ok.into()])?;
            let ended_with = exchange.output().and_then(Output::code);
            exchange.expect(ended_with == Some(code), &format!("exit {code}"))?;
        }
    }
    Ok(())
}

/// A bind can be too brief to see. With the port held it fails instead, which cannot be missed.
fn server_refuses(trial: &Trial, program: &mut Program, code: i32) -> CheckOutcome {
    let ports = ServerPorts::claim(trial.submission, trial.exercise.port)?;
    program.forget_script();
    let names = variable_names(&program.env(&[]));
    let sent = format!(
        "the start command, given {names}{}",
        program.circumstances(&[])
    );
    let (listened, free) = start_and_stop(program, &ports)?;
    if let Some(address) = listened {
        let expected = format!("exit {code}, with no port bound");
        return Err(fail(&sent, &expected, &format!("it listened on {address}")));
    }
    expect(
        free.code() == Some(code),
        &sent,
        &format!("exit {code} within 10 s"),
        &free.summary(),
    )?;

    let hold = |port| ["127.0.0.1", "::1"].map(|host| TcpListener::bind((host, port)));
    let _held = Vec::from_iter(ports.numbers().into_iter().map(hold));
    let (_, taken) = start_and_stop(program, &ports)?;
    let sent = format!("{sent} and the port taken");
    let expected = format!("exit {code} again: the variable is checked before the port is touched");
    expect(
        taken.code() == Some(code),
        &sent,
        &expected,
        &taken.summary(),
    )?;
    if mentions(&taken.text(), &IN_USE_SIGNS) && !mentions(&free.text(), &IN_USE_SIGNS) {
        return Err(NotPassed::Review(format!(
            "With its port taken, it seems to complain of that. Does it bind the port before it checks the variable?\n{}",
            taken.summary()
        )));
    }
    Ok(())
}

/// Returns where it listened, if it did, and its output.
fn start_and_stop(
    program: &mut Program,
    ports: &ServerPorts,
) -> Result<(Option<SocketAddr>, Output), NotPassed> {
    let (process, listened) = ports.start(&program.work_dir, &program.env(&[]))?;
    let output = program.work_dir.finish(process);
    program.note_time(listened.is_none() && output.status.is_none());
    Ok((listened, output))
}

pub fn listens_on_loopback(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let addresses = Program::new(trial)?.server()?.addresses();
    match addresses.iter().find(|address| !address.ip().is_loopback()) {
        Some(open) => Err(NotPassed::Review(format!(
            "It listens on {}, beyond loopback. Do the notes give a reason that the rubric allows?",
            open.ip()
        ))),
        None if addresses.is_empty() => {
            Err(NotPassed::Blocked("it stopped listening at once".into()))
        }
        None => Ok(()),
    }
}
