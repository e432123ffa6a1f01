//! Retake is a runtime for 2D game movement. This is the part of it that a Rust program can embed: open a
//! game, add to the Lua that it gets, tick it, and read its world.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let script = folder.path().join("game.lua");
//! std::fs::write(&script, r#"spawn { name = "hero", speed = boost(60) }:move_to { 500, 0 }"#)?;
//! let mut game = retake::Game::builder(&script)
//!     .function("boost", |values| match values {
//!         [retake::Value::Number(speed)] => Ok(retake::Value::Number(speed * 2.0)),
//!         _ => Err("expects a speed".to_owned()),
//!     })
//!     .open()?;
//! game.tick()?;
//! assert_eq!(game.find("hero").map(|hero| hero.pos()), Some([2.0, 0.0]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![deny(unsafe_code)]
#![warn(missing_docs)]
// The core has functions that only the window or only the tools call.
#![cfg_attr(not(all(feature = "window", tools)), allow(dead_code, unused_imports))]

mod action;
mod builder;
mod cli;
mod content;
#[cfg(tools)]
mod dap;
#[cfg(media)]
mod devices;
mod game;
mod lua;
#[cfg(media)]
mod mix;
mod motion;
mod pages;
#[cfg(media)]
mod paint;
mod player;
#[cfg(tools)]
mod playtest;
mod recording;
mod reload;
#[cfg(tools)]
mod report;
#[cfg(test)]
mod rng;
mod saves;
mod script;
mod space;
#[cfg(tools)]
mod syntax;
mod system;
mod take;
#[cfg(all(media, tools))]
#[doc(hidden)]
pub mod web;
#[cfg(feature = "window")]
mod window;
mod world;

pub use builder::Builder;
#[doc(hidden)]
pub use cli::main;
pub use content::Problem;
pub use game::{Entity, Game};
#[cfg(feature = "window")]
#[doc(hidden)]
pub use paint::Painter;
pub use script::{Move, Mover, Output, Value};
#[cfg(feature = "window")]
pub use window::Renderer;
