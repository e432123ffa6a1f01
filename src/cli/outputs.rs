//! Making sure that a file which a command is to write does not take the place of something else.

use std::io::Read;
use std::path::Path;

use image::ImageFormat;

use super::Failure;
use crate::content::Problem;
use crate::take::is_take;

#[derive(Clone, Copy)]
pub enum Kind {
    Take,
    Trace,
    Picture(ImageFormat),
    #[cfg(feature = "window")]
    Video,
}

/// A file that is not there, is empty, or is a device or a pipe, has nothing to lose.
pub fn check(flag: &str, path: &Path, kind: Kind) -> Result<(), Failure> {
    let mut start = Vec::new();
    if path.is_file() {
        let _ = std::fs::File::open(path).and_then(|file| file.take(16).read_to_end(&mut start));
    }
    let (fits, what) = match kind {
        Kind::Take => (is_take(&start), "a take"),
        Kind::Trace => (start.starts_with(br#"{"tick":"#), "a trace"),
        #[cfg(feature = "window")]
        Kind::Video => {
            (start.get(4..8) == Some(b"ftyp") || start.starts_with(b"\x1a\x45\xdf\xa3"), "a video")
        }
        Kind::Picture(format) => (
            image::guess_format(&start).ok() == Some(format),
            if format == ImageFormat::Gif { "a GIF" } else { "a PNG" },
        ),
    };
    if start.is_empty() || fits { Ok(()) } else { Err(refusal(flag, path, &format!("is not {what}"))) }
}

pub fn check_is_not_played(path: &Path, played: &Path) -> Result<(), Failure> {
    match (path.canonicalize(), played.canonicalize()) {
        (Ok(path), Ok(other)) if path == other => {
            Err(refusal("--record", played, "is the take being played"))
        }
        _ => Ok(()),
    }
}

pub fn refusal(flag: &str, path: &Path, why: &str) -> Failure {
    let problem =
        Problem::in_file(&path.display().to_string(), format!("{flag} would replace this file, which {why}"));
    Failure::Usage(problem.advise("give another name, or remove the file first."))
}
