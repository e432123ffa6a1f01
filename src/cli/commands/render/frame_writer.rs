//! Writing rendered frames to a PNG, a GIF, a video or numbered files.

use std::error::Error;
use std::path::{Path, PathBuf};

use image::{ImageFormat, RgbaImage};

use super::gif::{self, Gif};
use super::video::{Video, find_encoder};
use crate::cli::commands::{Failure, file_problem};
use crate::cli::outputs::{self, OutputKind};
use crate::content::Problem;
use crate::game::Game;
use crate::system::write_atomically;

type WriteResult = Result<(), Box<dyn Error>>;

/// What `--out` asks for.
#[derive(Clone, PartialEq)]
pub enum Format {
    Still,
    Gif,
    /// Holds the file extension.
    Video(&'static str),
    /// One file for each frame. The frame's number is padded with zeros to `digits`.
    Numbered {
        prefix: String,
        digits: usize,
        suffix: String,
    },
}

fn numbered(out: &str) -> Option<Format> {
    let (prefix, rest) = out.rsplit_once('%')?;
    let (digits, suffix) = rest.split_once('d')?;
    let digits = if digits.is_empty() { 0 } else { digits.parse().ok().filter(|digits| *digits <= 20)? };
    Some(Format::Numbered { prefix: prefix.to_owned(), digits, suffix: suffix.to_owned() })
}

impl Format {
    /// Fails if the output would overwrite a file of another kind.
    pub fn of(out: &Path) -> Result<Format, Failure> {
        let (format, kind) = match &*out.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "png" => (
                out.to_str().and_then(numbered).unwrap_or(Format::Still),
                OutputKind::Picture(ImageFormat::Png),
            ),
            "gif" => (Format::Gif, OutputKind::Picture(ImageFormat::Gif)),
            "mp4" => (Format::Video("mp4"), OutputKind::Video),
            "webm" => (Format::Video("webm"), OutputKind::Video),
            _ => {
                let kinds = "a .png, a .gif, an .mp4, a .webm, or numbered pictures such as frames/%04d.png";
                return Err(Failure::Usage(Problem::new(format!(
                    "--out expects {kinds}, got {}",
                    out.display()
                ))));
            }
        };
        outputs::check("--out", &format.file(out, 1), kind)?;
        if let Format::Video(extension) = format {
            find_encoder(extension)?;
        }
        Ok(format)
    }

    fn file(&self, out: &Path, number: u64) -> PathBuf {
        match self {
            Format::Numbered { prefix, digits, suffix } => {
                format!("{prefix}{number:0digits$}{suffix}").into()
            }
            _ => out.to_owned(),
        }
    }
}

pub struct FrameWriter {
    format: Format,
    out: PathBuf,
    /// Frames per second.
    pub rate: f64,
    /// The number of frames so far.
    pub count: u64,
    gif: Gif,
    video: Option<Video>,
}

impl FrameWriter {
    pub fn new(format: Format, out: &Path, game_rate: f64) -> Result<FrameWriter, Problem> {
        let rate = if format == Format::Gif { gif::RATE } else { game_rate.min(60.0) };
        let mut writer =
            FrameWriter { format, out: out.to_owned(), rate, count: 0, gif: Gif::default(), video: None };
        writer.write(|writer| {
            if let Format::Video(extension) = writer.format {
                let absolute = std::path::absolute(out)?;
                writer.video = Some(Video::new(absolute.parent().unwrap_or(&absolute), extension, rate)?);
            }
            Ok(())
        })?;
        Ok(writer)
    }

    fn write(&mut self, work: impl FnOnce(&mut FrameWriter) -> WriteResult) -> Result<(), Problem> {
        work(self).map_err(|error| file_problem(&self.format.file(&self.out, self.count), "write it", error))
    }

    /// Records the sound from this tick up to the next.
    pub fn record_sound(&mut self, game: &Game) -> Result<(), Problem> {
        self.write(|writer| Ok(writer.video.as_mut().map_or(Ok(()), |video| video.record_sound(game))?))
    }

    pub fn add(&mut self, pixels: RgbaImage) -> Result<(), Problem> {
        self.count += 1;
        self.write(|writer| match (&writer.format, &mut writer.video) {
            (_, Some(video)) => Ok(video.add(&pixels)?),
            (Format::Gif, _) => Ok(writer.gif.add(pixels)?),
            (format, _) => {
                let mut bytes = std::io::Cursor::new(Vec::new());
                pixels.write_to(&mut bytes, ImageFormat::Png)?;
                Ok(write_atomically(&format.file(&writer.out, writer.count), bytes.get_ref()).map(drop)?)
            }
        })
    }

    pub fn finish(mut self) -> Result<(), Problem> {
        self.write(|writer| match writer.video.take() {
            Some(video) => Ok(video.finish(&writer.out)?),
            None if writer.format == Format::Gif => {
                Ok(write_atomically(&writer.out, &std::mem::take(&mut writer.gif).finish()?).map(drop)?)
            }
            None => Ok(()),
        })
    }
}
