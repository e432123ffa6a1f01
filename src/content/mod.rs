//! A game's files as a snapshot, and its settings, maps, sheets and paths as plain data.

mod aseprite;
mod assets;
mod backtrace;
mod bindings;
mod blob;
mod catalog;
mod color;
mod file;
mod files;
mod font_metrics;
mod keys;
pub mod map;
mod path_file;
mod portable;
mod problem;
mod settings;
mod sheet;
mod sound;
mod source;
mod state;
mod tile_grid;
mod tiles;

pub use assets::Assets;
pub use backtrace::{Backtrace, RunningEntity, StackFrame};
pub use bindings::{Bindings, MAX_PLAYERS, Player};
pub use blob::{Blob, Piece};
pub use catalog::Catalog;
pub use color::Color;
pub use file::{File, FileKind, pixels};
pub use files::{BaseFiles, Changes, Files};
pub use font_metrics::FontStack;
#[cfg(feature = "window")]
pub use font_metrics::{BUILT_IN_FONT, may_break_after};
pub use keys::{Key, KeySet, MAX_PADS};
pub use path_file::PathFile;
pub use portable::{is_forbidden, portable_name};
pub use problem::{Problem, did_you_mean, nearest};
pub use settings::Settings;
pub use sheet::{Image, Sheet, Slice, SliceKey, SpriteFrame, Tag};
pub use source::{Layout, SETTINGS, Source, resolve};
pub use state::{State, Token};
pub use tile_grid::{Orientation, TileGrid};
pub use tiles::{Solid, Tile, TileKey, Tiles};
