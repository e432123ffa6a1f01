//! Writing a GIF.

use image::RgbaImage;

/// Frames per second.
/// A GIF counts time in hundredths of a second, and viewers slow down anything faster than this.
pub const RATE: f64 = 25.0;

/// A GIF whose frames each hold only the pixels that have changed.
#[derive(Default)]
pub struct Gif(Option<(gif::Encoder<Vec<u8>>, RgbaImage)>);

impl Gif {
    pub fn add(&mut self, pixels: RgbaImage) -> Result<(), gif::EncodingError> {
        let (width, height) = (pixels.width() as u16, pixels.height() as u16);
        let (mut encoder, before) = match self.0.take() {
            Some(begun) => begun,
            None => {
                let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[])?;
                encoder.set_repeat(gif::Repeat::Infinite)?;
                (encoder, RgbaImage::default())
            }
        };
        let mut changed = pixels.clone();
        for (now, _) in changed.pixels_mut().zip(before.pixels()).filter(|(now, before)| *now == *before) {
            now.0 = [0; 4];
        }
        let frame = gif::Frame::from_rgba_speed(width, height, &mut changed, 10);
        let delay = (100.0 / RATE) as u16;
        encoder.write_frame(&gif::Frame { delay, dispose: gif::DisposalMethod::Keep, ..frame })?;
        self.0 = Some((encoder, pixels));
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<u8>, gif::EncodingError> {
        self.0.map_or(Ok(Vec::new()), |(encoder, _)| encoder.into_inner())
    }
}
