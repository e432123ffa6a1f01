//! Decodes image files.

use std::io::Cursor;
use std::rc::Rc;

use image::codecs::gif::GifDecoder;
use image::{
    AnimationDecoder, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, RgbaImage,
};

use super::aseprite::Aseprite;
use super::{File, FileKind};

/// In pixels. Every graphics card supports a texture of this size.
pub const MAX_IMAGE_SIDE: u32 = 8192;
const MAX_GIF_FRAMES: u32 = 65_535;

fn limits() -> Limits {
    let mut limits = Limits::default();
    limits.max_image_width = Some(MAX_IMAGE_SIDE);
    limits.max_image_height = Some(MAX_IMAGE_SIDE);
    limits
}

fn describe(error: ImageError) -> String {
    match error {
        ImageError::Limits(_) => format!("this image is larger than the limit of {MAX_IMAGE_SIDE} px a side"),
        error => format!("cannot read this image: {error}"),
    }
}

/// Turns a photo as its orientation says.
fn still(bytes: &[u8]) -> Result<RgbaImage, ImageError> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    reader.limits(limits());
    let is_jpeg = reader.format() == Some(ImageFormat::Jpeg);
    let mut decoder = reader.into_decoder()?;
    let orientation = decoder.orientation().ok().filter(|_| is_jpeg);
    let mut image = DynamicImage::from_decoder(decoder)?;
    orientation.into_iter().for_each(|orientation| image.apply_orientation(orientation));
    Ok(image.into_rgba8())
}

/// Returns each frame with its milliseconds. A GIF that is damaged after its first frame ends there.
fn gif_frames(bytes: &[u8]) -> Result<Vec<(RgbaImage, u16)>, String> {
    let mut decoder = GifDecoder::new(Cursor::new(bytes)).map_err(describe)?;
    decoder.set_limits(limits()).map_err(describe)?;
    let (width, height) = decoder.dimensions();
    let room = ((MAX_IMAGE_SIDE / width.max(1)) * (MAX_IMAGE_SIDE / height.max(1))).min(MAX_GIF_FRAMES);
    let frames = decoder.into_frames().map_while(Result::ok).take(room as usize + 1).map(|frame| {
        let milliseconds = std::time::Duration::from(frame.delay()).as_millis();
        // Browsers show a frame that has next to no delay for a tenth of a second.
        (
            frame.into_buffer(),
            if milliseconds <= 10 { 100 } else { milliseconds.try_into().unwrap_or(u16::MAX) },
        )
    });
    let frames = Vec::from_iter(frames);
    if frames.len() > room as usize {
        return Err(format!("its frames do not fit in the limit of {MAX_IMAGE_SIDE} px a side"));
    }
    Ok(frames)
}

/// Returns what the world knows of an image, and its pixels. An animation's frames are side by side.
pub(super) fn decode(bytes: &[u8]) -> Result<(File, RgbaImage), String> {
    if image::guess_format(bytes).ok() == Some(ImageFormat::Gif)
        && let frames @ [_, _, ..] = &gif_frames(bytes)?[..]
    {
        let (metadata, pixels) = Aseprite::of_frames(frames);
        return Ok((File::Aseprite(Rc::new(metadata)), pixels));
    }
    let pixels = still(bytes).map_err(describe)?;
    Ok((File::Image { width: pixels.width(), height: pixels.height() }, pixels))
}

/// Decodes an image, or all the frames of an animation side by side.
#[cfg(any(test, media))]
pub fn pixels(name: &str, bytes: &[u8]) -> Result<RgbaImage, String> {
    match FileKind::of(name) {
        Some(FileKind::Aseprite) => Aseprite::read(bytes).map(|(.., pixels)| pixels),
        _ => decode(bytes).map(|(_, pixels)| pixels),
    }
}
