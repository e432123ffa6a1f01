//! A game's files as a snapshot, and its settings, maps, sheets and paths as plain data.

mod aseprite;
mod assets;
mod blob;
mod catalog;
mod color;
mod file;
mod files;
mod keys;
mod lattice;
pub mod map;
mod measures;
mod path_file;
mod portable;
mod problem;
mod settings;
mod sheet;
mod sound;
mod source;
mod state;
mod tiles;

pub use assets::Assets;
pub use blob::{Blob, Piece};
pub use catalog::Catalog;
pub use color::Color;
pub use file::{File, Kind, pixels};
pub use files::{Changes, Files, Origin};
pub use keys::Key;
pub use lattice::{Lattice, Orientation};
pub use measures::Typefaces;
#[cfg(feature = "window")]
pub use measures::{BUILT_IN_FONT, may_break_after};
pub use path_file::PathFile;
pub use portable::{is_forbidden, portable_name};
pub use problem::{Problem, did_you_mean, nearest};
pub use settings::Settings;
pub use sheet::{Image, Sheet, SpriteFrame, Tag};
pub use source::{Layout, SETTINGS, Source, resolve};
pub use state::{State, Token};
pub use tiles::{Solid, Tile, TileKey, Tiles};
