//! A game's files as a snapshot, and its settings, maps, sheets and paths as plain data.

mod aseprite;
mod assets;
mod backtrace;
mod bindings;
mod blob;
pub mod catalog;
mod color;
mod file;
mod files;
mod images;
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
pub mod text;
mod tile_grid;
mod tiles;

pub use assets::Assets;
pub use backtrace::{Backtrace, RunningEntity, StackFrame};
pub use bindings::{Bindings, MAX_PLAYERS, Player};
pub use blob::{Blob, Piece};
pub use catalog::{Catalog, Message};
pub use color::Color;
pub use file::{File, FileKind, SOUND_EXTENSIONS};
pub use files::{BaseFiles, Changes, Files};
#[cfg(media)]
pub use images::pixels;
pub use keys::{Key, KeySet, MAX_PADS};
pub use path_file::{PathFile, whole_number};
pub use portable::{is_forbidden, portable_name};
pub use problem::{Problem, did_you_mean, nearest};
pub use settings::Settings;
pub use sheet::{Image, Sheet, Slice, SliceKey, SpriteFrame, Tag};
#[cfg(media)]
pub use sound::SoundDecoder;
pub use source::{Layout, SETTINGS, Source, TILED_PROJECT, resolve};
pub use state::{State, Token};
pub use text::{FontStack, RichText};
pub use tile_grid::{Orientation, TileGrid};
pub use tiles::{Solid, Tile, TileKey, Tiles};
