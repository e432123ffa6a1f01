//! One file as the world knows it: text whole, and of pictures and sounds only what can change the world.

use std::io::Cursor;
use std::rc::Rc;

use image::{ImageReader, RgbaImage};
use serde::{Deserialize, Serialize};

use super::aseprite::Aseprite;
use super::measures::Measures;

/// Pixels along a side of an image. Every graphics card takes a texture of this size.
pub const LARGEST_IMAGE: u32 = 8192;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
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

impl Kind {
    pub fn of(name: &str) -> Option<Kind> {
        Some(match &extension(name)[..] {
            "lua" => Kind::Script,
            "toml" | "json" | "tmx" | "tmj" | "tsx" | "tsj" | "tx" | "tj" | "po" => Kind::Data,
            "png" | "jpg" | "jpeg" | "gif" | "bmp" => Kind::Image,
            "aseprite" | "ase" => Kind::Aseprite,
            "wav" | "ogg" | "flac" | "mp3" => Kind::Sound,
            "ttf" | "otf" => Kind::Font,
            _ => return None,
        })
    }
}

/// Takes store these, so new kinds go at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum File {
    Missing,
    /// Why it cannot be used.
    Broken(String),
    Text(Rc<str>),
    Image {
        width: u32,
        height: u32,
    },
    Aseprite(Rc<Aseprite>),
    Sound {
        seconds: f64,
    },
    /// A font in a take of version 1.
    UnmeasuredFont,
    Font(Rc<Measures>),
}

impl File {
    pub fn of(name: &str, bytes: Vec<u8>) -> File {
        let file = match Kind::of(name) {
            Some(Kind::Script | Kind::Data) => text(&bytes),
            Some(Kind::Image) => {
                pixels(name, &bytes).map(|it| File::Image { width: it.width(), height: it.height() })
            }
            Some(Kind::Aseprite) => Aseprite::read(&bytes).map(|(facts, _)| File::Aseprite(Rc::new(facts))),
            Some(Kind::Sound) => super::sound::seconds(bytes).map(|seconds| File::Sound { seconds }),
            Some(Kind::Font) => Measures::read(&bytes).map(|measures| File::Font(Rc::new(measures))),
            None => Err("Retake does not read this kind of file".to_owned()),
        };
        file.unwrap_or_else(File::Broken)
    }
}

fn text(bytes: &[u8]) -> Result<File, String> {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    if damaged {
        let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) + 1;
        return Err(format!("line {line} is not UTF-8 text; save the file as UTF-8"));
    }
    Ok(File::Text(text.into()))
}

/// Decodes an image, or all the frames of an Aseprite file side by side.
pub fn pixels(name: &str, bytes: &[u8]) -> Result<RgbaImage, String> {
    if Kind::of(name) == Some(Kind::Aseprite) {
        return Aseprite::read(bytes).map(|(_, pixels)| pixels);
    }
    let mut reader =
        ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| error.to_string())?;
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(LARGEST_IMAGE), Some(LARGEST_IMAGE));
    reader.limits(limits);
    reader.decode().map(|image| image.into_rgba8()).map_err(|error| match error {
        image::ImageError::Limits(_) => {
            format!("this image is larger than the limit of {LARGEST_IMAGE} px a side")
        }
        error => format!("cannot read this image: {error}"),
    })
}
