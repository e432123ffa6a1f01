//! Reads and writes Lua values: Retake's types, arguments, plain data and errors.

pub mod data;
pub mod errors;
mod kinds;
pub mod read;
