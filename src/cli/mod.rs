//! The `retake` command: one file for each of its commands.

mod check;
mod demo;
mod export;
mod interrupt;
mod literals;
mod new;
mod outputs;
mod player;
#[cfg(feature = "window")]
mod render;
mod run;
mod runtime;
mod sim;
mod slips;
mod start;
mod strings;
mod test;
mod test_take;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::builder::Builder;
use crate::content::{Pack, Problem};
use crate::game::Game;
use crate::playtest::terminal;

/// A runtime for 2D game movement: save a file, and see the same moment again with the change in it.
#[derive(Parser)]
#[command(name = "retake", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write a small working game, with a test and editor support
    New(new::New),
    /// Copy the built-in demo to a folder, unless it is there, and run it
    Demo(demo::Demo),
    /// Play a game in a window, reloading as files are saved, and record a take
    Run(run::Play),
    /// Play a game with no window, as fast as it goes
    Sim(sim::Sim),
    /// Compile every script, load every asset named, and run each scene briefly
    Check(check::Check),
    /// Run the tests and takes in tests/
    Test(test::Test),
    /// Write one executable that plays the game
    Export(export::Export),
    /// Print a gettext template of the texts in the scripts
    Strings(strings::Strings),
    /// Draw a moment as a PNG, or a stretch as a GIF, a video or numbered pictures
    #[cfg(feature = "window")]
    Render(render::Render),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Why a command did not succeed.
enum Failure {
    /// A fault in the game: exit code 1.
    Fault(Problem),
    /// The same, where the command has said what it was.
    Told,
    /// Wrong usage: exit code 2.
    Usage(Problem),
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Failure {
        Failure::Fault(problem)
    }
}

/// Nothing can stop a C function, so all that is left is to say where and go.
fn report_stuck(site: Option<crate::lua::Site>) {
    let problem = Problem::new("this script is stuck inside a library function, which cannot be stopped");
    let (file, line) = site.map_or((String::new(), None), |site| (site.file, Some(site.line)));
    terminal::error(&Problem {
        file,
        line,
        ..problem.advise("a string pattern with many repeats can take for ever on a long string.")
    });
    std::process::exit(1);
}

impl Arguments {
    /// A command that names no game is for `host`'s.
    fn read(host: &Builder) -> Arguments {
        let path: &'static std::path::Path = host.path.clone().leak();
        let with_default = |argument: clap::Arg| {
            if argument.get_id() == "game" { argument.default_value(path.as_os_str()) } else { argument }
        };
        let commands = Arguments::command().mut_subcommands(|command| command.mut_args(with_default));
        Arguments::from_arg_matches(&commands.get_matches()).unwrap_or_else(|error| error.exit())
    }
}

impl Command {
    fn run(self, host: &Builder) -> Result<(), Failure> {
        match self {
            Command::New(command) => command.run(),
            Command::Demo(command) => command.run(host),
            Command::Run(command) => command.run(host),
            Command::Sim(command) => command.run(host),
            Command::Check(command) => command.run(host),
            Command::Test(command) => command.run(host),
            Command::Export(command) => command.run(host),
            Command::Strings(command) => command.run(),
            #[cfg(feature = "window")]
            Command::Render(command) => command.run(host),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "retake", &mut script);
                terminal::say(String::from_utf8_lossy(&script).trim_end());
                Ok(())
            }
        }
    }
}

impl Builder {
    /// Runs the whole `retake` command on this process's arguments, with what has been added here: the window and
    /// its tools, hot reload, takes, tests and `export`. A command that names no game is for this one.
    ///
    /// A game that such a program exports is a copy of the program, which this call then plays.
    pub fn run_command(self) -> ExitCode {
        crate::lua::on_stuck(report_stuck);
        let outcome = match std::env::current_exe().and_then(|program| Pack::open(&program)) {
            Ok(Some(pack)) => player::run(pack, &self),
            Err(error) if error.kind() == std::io::ErrorKind::InvalidData => {
                Err(Problem::new(error.to_string()).into())
            }
            _ => Arguments::read(&self).command.run(&self),
        };
        interrupt::give_way();
        match outcome {
            Ok(()) => ExitCode::SUCCESS,
            Err(Failure::Told) => ExitCode::FAILURE,
            Err(Failure::Fault(problem)) => {
                terminal::error(&problem);
                ExitCode::FAILURE
            }
            Err(Failure::Usage(problem)) => {
                terminal::error(&problem);
                ExitCode::from(2)
            }
        }
    }
}

/// Runs the `retake` command with this process's arguments.
pub fn main() -> ExitCode {
    Game::builder(".").run_command()
}

/// "1 script", "2 scripts".
fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// A problem with a file that the command line named.
fn file_problem(path: &std::path::Path, doing: &str, error: impl std::fmt::Display) -> Problem {
    Problem::in_file(&path.display().to_string(), format!("cannot {doing}: {error}"))
}
