//! Services that a scene uses but that are not part of its state: output, the profiler, the save store, and a Rust
//! program's extensions. Snapshots never copy them.

mod extensions;
mod journal;
mod observations;
mod profile;

pub use extensions::{Extensions, Factory, Move, Mover, Value};
pub use journal::{Clip, Journal, Lane, LastMove, Question};
pub use observations::Observation;
pub use profile::Profile;

use super::values::errors::{Vocabulary, guess_name};
use crate::content::Problem;
use crate::lua::Clock;
use crate::saves::SaveStore;

const MAX_OUTPUT_BYTES: usize = 32 << 20;

/// Something for the author to read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Output {
    /// A line from `print`.
    Print(String),
    /// A likely mistake that does not stop the game.
    Warning(Problem),
}

#[derive(Default)]
pub struct Services {
    output: Vec<Output>,
    /// The bytes printed in this tick.
    printed: usize,
    stopwatch: Option<profile::Stopwatch>,
    extensions: Extensions,
    pub clock: Option<Clock>,
    pub store: SaveStore,
    vocabulary: Option<Vocabulary>,
    pub journal: Option<Box<Journal>>,
    /// These are kept only for a report.
    pub observations: Option<Vec<Observation>>,
    /// Whether to record each entity's last move, which only the tools need.
    pub notes_moves: bool,
    /// Whether a script has looked at `game.state` or at the saved games.
    pub has_read_state: bool,
}

impl Services {
    pub fn new(extensions: Extensions, store: SaveStore, vocabulary: Vocabulary) -> Services {
        Services { extensions, store, vocabulary: Some(vocabulary), ..Services::default() }
    }

    pub(super) fn begin_tick(&mut self) {
        self.printed = 0;
    }

    pub(super) fn extensions(&self) -> &Extensions {
        &self.extensions
    }

    pub(super) fn guess_name(&self, message: &str) -> Option<String> {
        guess_name(message, self.vocabulary?)
    }

    pub fn print(&mut self, line: String) {
        let before = self.printed;
        self.printed += line.len() + size_of::<Output>();
        if self.printed <= MAX_OUTPUT_BYTES {
            self.output.push(Output::Print(line));
        } else if before <= MAX_OUTPUT_BYTES {
            self.output.push(Output::Warning(Problem::new(
                "the rest of what this tick prints is left out, as it is past 32 MB",
            )));
        }
    }

    pub fn warn(&mut self, problem: Problem) {
        self.output.push(Output::Warning(problem));
    }

    pub fn take_output(&mut self) -> Vec<Output> {
        std::mem::take(&mut self.output)
    }

    pub fn set_output(&mut self, output: Vec<Output>) {
        self.output = output;
    }
}
