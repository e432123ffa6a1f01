//! `retake render`.

use std::path::PathBuf;

use image::{ImageFormat, RgbaImage};
use indicatif::{ProgressBar, ProgressStyle};

use super::outputs::{self, Kind};
use super::start::Shared;
use super::{Failure, file_problem, interrupt};
use crate::content::{Problem, write_atomically};
use crate::window::Offscreen;

/// A GIF counts in hundredths of a second, and viewers slow down anything faster than this.
const GIF_RATE: f64 = 25.0;
const LONGEST_GIF: f64 = 300.0;

#[derive(clap::Args)]
pub struct Render {
    /// The game's folder, or its one .lua file
    #[arg(default_value = ".")]
    game: PathBuf,
    /// A .png of the moment --seconds, or a .gif from --from up to it
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Pixels of the picture for each of the game's
    #[arg(long, value_name = "K", default_value_t = 1.0, value_parser = |text: &str| super::start::within(text, 0.05..=16.0))]
    scale: f64,
    #[command(flatten)]
    shared: Shared,
}

/// A GIF whose frames each hold only the pixels that have changed.
#[derive(Default)]
struct Gif(Option<(gif::Encoder<Vec<u8>>, RgbaImage)>);

impl Gif {
    fn add(&mut self, pixels: RgbaImage) -> Result<(), gif::EncodingError> {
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
        let delay = (100.0 / GIF_RATE) as u16;
        encoder.write_frame(&gif::Frame { delay, dispose: gif::DisposalMethod::Keep, ..frame })?;
        self.0 = Some((encoder, pixels));
        Ok(())
    }

    fn finish(self) -> Result<Vec<u8>, gif::EncodingError> {
        self.0.map_or(Ok(Vec::new()), |(encoder, _)| encoder.into_inner())
    }
}

impl Render {
    pub(super) fn run(self) -> Result<(), Failure> {
        let is_gif = match ImageFormat::from_path(&self.out) {
            Ok(format @ (ImageFormat::Png | ImageFormat::Gif)) => format == ImageFormat::Gif,
            _ => {
                return Err(Failure::Usage(Problem::new(format!(
                    "--out expects a .png or a .gif, got {}",
                    self.out.display()
                ))));
            }
        };
        outputs::check(
            "--out",
            &self.out,
            Kind::Picture(if is_gif { ImageFormat::Gif } else { ImageFormat::Png }),
        )?;
        let ((mut run, length), from) = (self.shared.begin(&self.game)?, self.shared.from);
        let until = self.shared.seconds.or(length).unwrap_or(from + if is_gif { 5.0 } else { 0.0 });
        if is_gif && until - from > LONGEST_GIF {
            return Err(Failure::Usage(
                Problem::new(format!("a GIF may be {LONGEST_GIF} seconds long"))
                    .advise("give a later --from."),
            ));
        }
        let cannot_write = |error: &dyn std::fmt::Display| file_problem(&self.out, "write it", error);
        let (mut screen, mut bytes) = (Offscreen::new()?, Vec::new());
        let style = ProgressStyle::with_template("rendering {wide_bar} {percent}% {eta}")
            .expect("the template is sound");
        let progress = ProgressBar::new(((until - from) * GIF_RATE).ceil() as u64).with_style(style);
        if is_gif {
            let (mut gif, mut frames) = (Gif::default(), 0.0);
            self.shared.play(&mut run, until, |run| {
                while from + frames / GIF_RATE <= run.take.seconds() + 1e-9
                    && (frames == 0.0 || from + frames / GIF_RATE < until - 1e-9)
                {
                    let pixels = screen.draw(&run.game.picture(), run.game.folder(), self.scale)?;
                    gif.add(pixels).map_err(|error| cannot_write(&error))?;
                    frames += 1.0;
                    progress.inc(1);
                }
                Ok(())
            })?;
            bytes = gif.finish().map_err(|error| cannot_write(&error))?;
        } else {
            self.shared.play(&mut run, until, |run| {
                progress.set_position(((run.take.seconds() - from) * GIF_RATE) as u64);
                Ok(())
            })?;
            let pixels = screen.draw(&run.game.picture(), run.game.folder(), self.scale)?;
            pixels
                .write_to(&mut std::io::Cursor::new(&mut bytes), ImageFormat::Png)
                .map_err(|error| cannot_write(&error))?;
        }
        progress.finish_and_clear();
        interrupt::give_way();
        write_atomically(&self.out, &bytes).map(drop).map_err(|error| cannot_write(&error).into())
    }
}
