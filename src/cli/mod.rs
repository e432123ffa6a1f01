//! The `retake` command: one file for each of its commands.

mod check;
mod demo;
mod interrupt;
mod literals;
mod new;
mod outputs;
#[cfg(feature = "window")]
mod render;
mod run;
mod sim;
mod slips;
mod start;
mod strings;
mod test;
mod test_take;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::content::Problem;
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

/// Runs the `retake` command with this process's arguments.
pub fn main() -> ExitCode {
    crate::lua::on_stuck(report_stuck);
    let outcome = match Arguments::parse().command {
        Command::New(command) => command.run(),
        Command::Demo(command) => command.run(),
        Command::Run(command) => command.run(),
        Command::Sim(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Test(command) => command.run(),
        Command::Strings(command) => command.run(),
        #[cfg(feature = "window")]
        Command::Render(command) => command.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "retake", &mut script);
            terminal::say(String::from_utf8_lossy(&script).trim_end());
            Ok(())
        }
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

/// A problem with a file that the command line named.
fn file_problem(path: &std::path::Path, doing: &str, error: impl std::fmt::Display) -> Problem {
    Problem::in_file(&path.display().to_string(), format!("cannot {doing}: {error}"))
}
