//! Checking that a command's output does not overwrite a file of another kind.

use std::io::Read;
use std::path::Path;

use image::ImageFormat;

use super::Failure;
use crate::content::Problem;
use crate::take::is_take;

#[derive(Clone, Copy)]
pub enum OutputKind {
    Take,
    Trace,
    #[cfg(tools)]
    Report,
    Picture(ImageFormat),
    #[cfg(feature = "window")]
    Video,
}

/// A path that does not exist, an empty file, a device and a pipe may always be written to.
pub fn check(flag: &str, path: &Path, kind: OutputKind) -> Result<(), Failure> {
    let mut header = Vec::new();
    if path.is_file() {
        let _ = std::fs::File::open(path).and_then(|file| file.take(64).read_to_end(&mut header));
    }
    let (is_same_kind, what) = match kind {
        OutputKind::Take => (is_take(&header), "a take"),
        OutputKind::Trace => (header.starts_with(br#"{"tick":"#), "a trace"),
        #[cfg(tools)]
        OutputKind::Report => {
            let starts = [crate::report::IS_A_REPORT, "{\n  \"takes\""];
            (starts.iter().any(|start| header.starts_with(start.as_bytes())), "a report")
        }
        #[cfg(feature = "window")]
        OutputKind::Video => {
            (header.get(4..8) == Some(b"ftyp") || header.starts_with(b"\x1a\x45\xdf\xa3"), "a video")
        }
        OutputKind::Picture(format) => (
            image::guess_format(&header).ok() == Some(format),
            if format == ImageFormat::Gif { "a GIF" } else { "a PNG" },
        ),
    };
    if header.is_empty() || is_same_kind {
        Ok(())
    } else {
        Err(overwrite_error(flag, path, &format!("is not {what}")))
    }
}

pub fn check_is_not_input_take(path: &Path, played: &Path) -> Result<(), Failure> {
    match (path.canonicalize(), played.canonicalize()) {
        (Ok(path), Ok(other)) if path == other => {
            Err(overwrite_error("--record", played, "is the take being played"))
        }
        _ => Ok(()),
    }
}

pub fn overwrite_error(flag: &str, path: &Path, why: &str) -> Failure {
    let problem =
        Problem::in_file(&path.display().to_string(), format!("{flag} would replace this file, which {why}"));
    Failure::Usage(problem.advise("give another name, or remove the file first."))
}
