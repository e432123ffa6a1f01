//! Lua values as Retake reads and writes them: its kinds of thing, arguments, plain data and errors.

pub mod data;
pub mod errors;
mod kinds;
pub mod read;
