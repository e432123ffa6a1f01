//! The `retake` command: one file for each of its commands.

mod check;
mod dap;
mod demo;
mod export;
mod export_web;
mod lints;
mod literals;
mod new;
#[cfg(feature = "window")]
mod render;
mod report;
mod run;
mod runtime;
mod sim;
mod start;
mod strings;
mod test;
mod test_take;
mod translations;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use super::{Failure, HEADLESS_FRAME_SLEEP, interrupt, outputs, parse_in_range, parse_seconds};
use crate::builder::Builder;
use crate::content::Problem;
use crate::system::terminal;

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
    /// Let an editor debug a playtest, by the Debug Adapter Protocol on stdin and stdout
    Dap,
    /// Write one executable that plays the game, or a page for browsers
    Export(export::Export),
    /// Replay testers' takes, and sum them up as a page or as JSON
    Report(report::Report),
    /// Print a gettext template of the texts in the scripts
    Strings(strings::Strings),
    /// Draw a moment as a PNG, or a stretch as a GIF, a video or numbered pictures
    #[cfg(feature = "window")]
    Render(render::Render),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

impl Arguments {
    /// A command that names no game uses the game of `host`.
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
            Command::Dap => dap::run(host),
            Command::Export(command) => command.run(host),
            Command::Report(command) => command.run(host),
            Command::Strings(command) => command.run(),
            #[cfg(feature = "window")]
            Command::Render(command) => command.run(host),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "retake", &mut script);
                terminal::print_line(String::from_utf8_lossy(&script).trim_end());
                Ok(())
            }
        }
    }
}

/// Runs the command that this process's arguments name.
pub(super) fn run(host: &Builder) -> Result<(), Failure> {
    Arguments::read(host).command.run(host)
}

/// "1 script", "2 scripts".
fn pluralize(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

fn has_extension(path: &std::path::Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

/// A problem with a file that the command line named.
fn file_problem(path: &std::path::Path, doing: &str, error: impl std::fmt::Display) -> Problem {
    Problem::in_file(&path.display().to_string(), format!("cannot {doing}: {error}"))
}
