//! A file as the world sees it: the full text, or for an image or a sound only what can affect the world.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Slice;
use super::aseprite::Aseprite;
use super::catalog;
use super::text::{Font, OldMetrics};

pub const SOUND_EXTENSIONS: [&str; 4] = ["wav", "ogg", "flac", "mp3"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    Script,
    /// Settings, maps, tilesets, exported sheets, paths and translations.
    Data,
    Image,
    Aseprite,
    Sound,
    Font,
}

pub fn extension(name: &str) -> String {
    name.rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_ascii_lowercase())
}

impl FileKind {
    pub fn of(name: &str) -> Option<FileKind> {
        Some(match &extension(name)[..] {
            "lua" => FileKind::Script,
            "toml" | "json" | "po" => FileKind::Data,
            "tmx" | "tmj" | "tsx" | "tsj" | "tx" | "tj" | "tiled-project" => FileKind::Data,
            "png" | "jpg" | "jpeg" | "gif" | "bmp" => FileKind::Image,
            "aseprite" | "ase" => FileKind::Aseprite,
            sound if SOUND_EXTENSIONS.contains(&sound) => FileKind::Sound,
            "ttf" | "otf" | "ttc" | "otc" => FileKind::Font,
            _ => return None,
        })
    }
}

/// Takes store this enum, so new variants go at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum File {
    Missing,
    /// Holds the reason why the file cannot be used.
    Broken(String),
    Text(Rc<str>),
    Image {
        width: u32,
        height: u32,
    },
    /// An Aseprite file, or an animated GIF.
    Aseprite(Rc<Aseprite>),
    Sound {
        seconds: f64,
    },
    /// A font in a take of version 1.
    UnmeasuredFont,
    /// A font in a take of version 2.
    OldFont(Rc<OldMetrics>),
    /// An Aseprite file that has slices.
    Sliced(Rc<Aseprite>, Rc<[Slice]>),
    Font(Font),
}

impl File {
    pub fn of(name: &str, bytes: Vec<u8>) -> File {
        let file = match FileKind::of(name) {
            Some(FileKind::Data) if extension(name) == "po" => text(&bytes, catalog::encoding_of(&bytes)),
            Some(FileKind::Script | FileKind::Data) => text(&bytes, encoding_rs::UTF_8),
            Some(FileKind::Image) => super::images::decode(&bytes).map(|(file, _)| file),
            Some(FileKind::Aseprite) => {
                Aseprite::read(&bytes).map(|(metadata, slices, _)| match slices.is_empty() {
                    true => File::Aseprite(Rc::new(metadata)),
                    false => File::Sliced(Rc::new(metadata), slices.into()),
                })
            }
            Some(FileKind::Sound) => super::sound::seconds(bytes).map(|seconds| File::Sound { seconds }),
            Some(FileKind::Font) => Font::read(&bytes).map(File::Font),
            None if extension(name) == "opus" => {
                Err("Retake cannot play Opus; save this sound as Ogg Vorbis".to_owned())
            }
            None => Err("Retake does not read this kind of file".to_owned()),
        };
        file.unwrap_or_else(File::Broken)
    }
}

fn text(bytes: &[u8], encoding: &'static encoding_rs::Encoding) -> Result<File, String> {
    let (text, _, damaged) = encoding.decode(bytes);
    if damaged {
        let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) + 1;
        return Err(format!("line {line} is not {} text; save the file as UTF-8", encoding.name()));
    }
    Ok(File::Text(text.into()))
}
