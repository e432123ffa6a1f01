//! What scripts get, and all that runs them. Each module here uses only those after it:
//!
//! - `api` and `sandbox` are the bindings. Only `game/` uses them.
//! - `wiring` sends the scheduler's calls to the features.
//! - `objects` has a file for each feature. `host` holds their data, and is what natives work on.
//! - `scheduler` runs tasks and actions, and `services` are never copied.
//! - `work` is what the scheduler holds for the features, and `values` reads and writes Lua's values.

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
    Clip, Extensions, Journal, Lane, LastMove, Move, Mover, Output, Profile, Services, Value,
};
pub use values::errors::problem_at;

use crate::content::{Files, Problem};
use crate::lua::Lua;

/// Whether a script compiles.
pub fn check_syntax(file: &str, files: &Files) -> Result<(), Problem> {
    objects::compile(&Lua::new::<Host>(), file, files).map(drop)
}
