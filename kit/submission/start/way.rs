//! One way to start a submission, and the steps that build it.

pub struct Way {
    /// The file or folder that it starts from.
    pub name: String,
    pub basis: Basis,
    pub build: Vec<BuildStep>,
    /// `None` when the build prints it.
    pub run: Option<String>,
    /// The text of the launcher that `run` leads to, if it leads to one.
    pub calls: String,
    pub is_run_from_root: bool,
    /// Whether its source seems to listen on a port.
    pub serves: bool,
}

/// What a way rests on, the firmest first. From `Recipe` on, the prompt promises nothing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    RunSh,
    Manifest,
    Procfile,
    Script,
    /// A Makefile's target, which cannot be given arguments.
    Recipe,
    Guess,
    ShellScript,
}

/// One command of a build.
#[derive(Clone)]
pub struct BuildStep {
    pub work: Work,
    pub command: String,
    /// The shell text that does the work: `command` itself, or the script that it leads to.
    pub calls: String,
}

/// What a step does, which decides what its failure proves.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    /// Fetches packages or readies a tool. Its failure proves nothing.
    Install,
    /// Compiles the candidate's code, with all that it needs already fetched.
    Compile,
    /// Compiles other people's code too, and reports in JSON whose was at fault.
    Cargo,
    /// A script that is not ours, and may do either.
    Script,
}

impl Way {
    pub fn new(name: &str, basis: Basis, run: String) -> Way {
        Way {
            name: name.into(),
            basis,
            build: Vec::new(),
            run: Some(run),
            calls: String::new(),
            is_run_from_root: false,
            serves: false,
        }
    }

    pub fn launched(name: &str, basis: Basis, run: &str, calls: &str) -> Way {
        Way {
            calls: calls.into(),
            ..Way::new(name, basis, run.into())
        }
    }
}

impl BuildStep {
    pub fn new(work: Work, command: &str) -> BuildStep {
        BuildStep {
            work,
            command: command.into(),
            calls: command.into(),
        }
    }

    pub fn script(command: &str, calls: &str) -> BuildStep {
        BuildStep {
            calls: calls.into(),
            ..BuildStep::new(Work::Script, command)
        }
    }

    /// All the shell text that it runs, as far as we know it.
    pub fn text(&self) -> String {
        format!("{}\n{}", self.command, self.calls)
    }
}
