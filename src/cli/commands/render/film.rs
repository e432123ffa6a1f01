//! Where the pictures of a stretch go: a GIF, a video or numbered files.

use std::error::Error;
use std::path::{Path, PathBuf};

use image::{ImageFormat, RgbaImage};

use super::gif::{self, Gif};
use super::video::{Video, check_for_ffmpeg};
use crate::cli::commands::{Failure, file_problem};
use crate::cli::outputs::{self, Kind};
use crate::content::Problem;
use crate::game::Game;
use crate::system::write_atomically;

type Written = Result<(), Box<dyn Error>>;

/// What `--out` asks for.
#[derive(Clone, PartialEq)]
pub enum Format {
    Still,
    Gif,
    /// With its extension.
    Video(&'static str),
    /// What stands before and after the number, and its least digits.
    Numbered(String, usize, String),
}

fn numbered(out: &str) -> Option<Format> {
    let (before, rest) = out.rsplit_once('%')?;
    let (digits, after) = rest.split_once('d')?;
    let digits = if digits.is_empty() { 0 } else { digits.parse().ok().filter(|digits| *digits <= 20)? };
    Some(Format::Numbered(before.to_owned(), digits, after.to_owned()))
}

impl Format {
    /// Refuses a name that would take the place of another kind of file.
    pub fn of(out: &Path) -> Result<Format, Failure> {
        let (format, kind) = match &*out.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "png" => {
                (out.to_str().and_then(numbered).unwrap_or(Format::Still), Kind::Picture(ImageFormat::Png))
            }
            "gif" => (Format::Gif, Kind::Picture(ImageFormat::Gif)),
            "mp4" => (Format::Video("mp4"), Kind::Video),
            "webm" => (Format::Video("webm"), Kind::Video),
            _ => {
                let kinds = "a .png, a .gif, an .mp4, a .webm, or numbered pictures such as frames/%04d.png";
                return Err(Failure::Usage(Problem::new(format!(
                    "--out expects {kinds}, got {}",
                    out.display()
                ))));
            }
        };
        outputs::check("--out", &format.file(out, 1), kind)?;
        if let Format::Video(_) = format {
            check_for_ffmpeg()?;
        }
        Ok(format)
    }

    fn file(&self, out: &Path, number: u64) -> PathBuf {
        match self {
            Format::Numbered(before, digits, after) => format!("{before}{number:0digits$}{after}").into(),
            _ => out.to_owned(),
        }
    }
}

pub struct Film {
    format: Format,
    out: PathBuf,
    /// Pictures a second, and how many it has.
    pub rate: f64,
    pub count: u64,
    gif: Gif,
    video: Option<Video>,
}

impl Film {
    pub fn new(format: Format, out: &Path, game_rate: f64) -> Result<Film, Problem> {
        let rate = if format == Format::Gif { gif::RATE } else { game_rate.min(60.0) };
        let mut film = Film { format, out: out.to_owned(), rate, count: 0, gif: Gif::default(), video: None };
        film.write(|film| {
            if let Format::Video(extension) = film.format {
                let whole = std::path::absolute(out)?;
                film.video = Some(Video::new(whole.parent().unwrap_or(&whole), extension, rate)?);
            }
            Ok(())
        })?;
        Ok(film)
    }

    fn write(&mut self, work: impl FnOnce(&mut Film) -> Written) -> Result<(), Problem> {
        work(self).map_err(|error| file_problem(&self.format.file(&self.out, self.count), "write it", error))
    }

    /// Takes in the sound from this tick up to the next.
    pub fn listen(&mut self, game: &Game) -> Result<(), Problem> {
        self.write(|film| Ok(film.video.as_mut().map_or(Ok(()), |video| video.listen(game))?))
    }

    pub fn add(&mut self, pixels: RgbaImage) -> Result<(), Problem> {
        self.count += 1;
        self.write(|film| match (&film.format, &mut film.video) {
            (_, Some(video)) => Ok(video.add(&pixels)?),
            (Format::Gif, _) => Ok(film.gif.add(pixels)?),
            (format, _) => {
                let mut bytes = std::io::Cursor::new(Vec::new());
                pixels.write_to(&mut bytes, ImageFormat::Png)?;
                Ok(write_atomically(&format.file(&film.out, film.count), bytes.get_ref()).map(drop)?)
            }
        })
    }

    pub fn finish(mut self) -> Result<(), Problem> {
        self.write(|film| match film.video.take() {
            Some(video) => Ok(video.finish(&film.out)?),
            None if film.format == Format::Gif => {
                Ok(write_atomically(&film.out, &std::mem::take(&mut film.gif).finish()?).map(drop)?)
            }
            None => Ok(()),
        })
    }
}
