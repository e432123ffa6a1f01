//! The command lines of the `retake` command and of an exported game.

#[cfg(tools)]
mod commands;
mod interrupt;
mod outputs;
mod player;

use std::process::ExitCode;
use std::time::Duration;

use crate::builder::Builder;
use crate::content::Problem;
use crate::game::Game;
use crate::system::{Pack, terminal};

/// The sleep between two frames when there is no window to set the frame rate.
const HEADLESS_FRAME_SLEEP: Duration = Duration::from_millis(2);

/// Why a command did not succeed.
enum Failure {
    /// A fault in the game: exit code 1.
    Fault(Problem),
    /// A fault that the command has already reported: exit code 1.
    Reported,
    /// Wrong usage: exit code 2.
    Usage(Problem),
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Failure {
        Failure::Fault(problem)
    }
}

impl Builder {
    /// Runs the whole `retake` command on this process's arguments, with what has been added to this builder:
    /// the window and its tools, hot reload, takes, tests and `export`.
    /// A command that names no game uses the builder's game.
    ///
    /// A game that such a program exports is a copy of the program, which this call then plays.
    pub fn run_command(self) -> ExitCode {
        let outcome = match std::env::current_exe().and_then(|program| Pack::open(&program)) {
            Ok(Some(pack)) => player::run(pack, &self).inspect_err(player::show_in_dialog),
            Err(error) if error.kind() == std::io::ErrorKind::InvalidData => {
                Err(Problem::new(error.to_string()).into()).inspect_err(player::show_in_dialog)
            }
            #[cfg(tools)]
            _ => commands::run(&self),
            #[cfg(not(tools))]
            _ => {
                // Otherwise nothing would use the stamp, and the linker would drop it.
                std::hint::black_box(&crate::system::stamp::STAMP);
                let problem = Problem::new("this is a player with no game in it");
                Err(Failure::Usage(problem.advise("give it to `retake export --runtime`.")))
            }
        };
        interrupt::exit_if_signalled();
        match outcome {
            Ok(()) => ExitCode::SUCCESS,
            Err(Failure::Reported) => ExitCode::FAILURE,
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

fn parse_in_range(text: &str, range: std::ops::RangeInclusive<f64>) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|number| range.contains(number))
        .ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
}

fn parse_seconds(text: &str) -> Result<f64, String> {
    parse_in_range(text, 0.0..=1e9)
}
