//! The script API and everything that runs scripts. Each module uses only the modules listed after it:
//!
//! - `api` and `sandbox` are the bindings. Only `game/` uses them.
//! - `wiring` routes the scheduler's calls to the features.
//! - `objects` has a file for each feature. `host` holds the features' data, and is what natives work on.
//! - `scheduler` runs tasks and actions. `services` holds what snapshots never copy.
//! - `work` is the data that the scheduler stores for the features. `values` reads and writes Lua values.

pub mod api;
mod host;
pub mod objects;
mod sandbox;
pub mod scheduler;
mod services;
pub mod values;
mod wiring;
pub mod work;

pub use host::{Exit, Host};
pub use objects::{Inspection, Playback, TestCase, check_module};
pub use services::{
    Clip, Extensions, Journal, Lane, LastMove, Move, Mover, Observation, Output, Profile, Services, Value,
};
pub use values::errors::problem_at;

use crate::content::{Files, Problem};
use crate::lua::Lua;

/// Whether a script compiles.
pub fn check_syntax(file: &str, files: &Files) -> Result<(), Problem> {
    objects::compile(&Lua::new::<Host>(), file, files).map(drop)
}
