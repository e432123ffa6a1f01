//! Drawing into an image that ggez can show.

use ggez::graphics::{GraphicsContext, Image, ImageFormat};
use glam::UVec2;

use super::gpu::Gpu;
use crate::game::Game;
use crate::paint::{Interpolation, Painter};

/// Draws a [`Game`] for a ggez program of your own, exactly as Retake's window does.
///
/// ```no_run
/// # use ggez::{Context, GameResult, graphics::{Canvas, Color}};
/// fn draw(ctx: &mut Context, renderer: &mut retake::Renderer, game: &retake::Game) -> GameResult {
///     let image = renderer.draw(&ctx.gfx, game, 640, 360);
///     let mut canvas = Canvas::from_frame(ctx, Color::BLACK);
///     canvas.draw(&image, [20.0, 20.0]);
///     canvas.finish(ctx)
/// }
/// ```
pub struct Renderer {
    gpu: Gpu,
    painter: Painter,
    image: Option<Image>,
}

impl Renderer {
    /// A renderer keeps the images and fonts that it has read, so make one for each game.
    pub fn new(gfx: &GraphicsContext) -> Renderer {
        let gpu = Gpu::new(gfx.wgpu().device.clone(), gfx.wgpu().queue.clone());
        Renderer { gpu, painter: Painter::default(), image: None }
    }

    /// The game as it is now, in an image of this many pixels, with black bars where the proportions differ.
    ///
    /// The next call draws over the same image.
    pub fn draw(&mut self, gfx: &GraphicsContext, game: &Game, width: u32, height: u32) -> Image {
        self.gpu.resize(UVec2::new(width, height));
        self.gpu.paint(&mut self.painter, &Interpolation::of(&game.picture()), game.source(), None);
        copy_to_image(&self.gpu, gfx, &mut self.image)
    }
}

/// Copies what has been drawn into `image`, which is made again if its size is wrong.
pub(super) fn copy_to_image(gpu: &Gpu, gfx: &GraphicsContext, image: &mut Option<Image>) -> Image {
    let size = gpu.size();
    image.take_if(|image| UVec2::new(image.width(), image.height()) != size);
    let image = image.get_or_insert_with(|| {
        // An sRGB surface encodes colours as it writes them.
        // Reading an sRGB image decodes them, so the two cancel out.
        let format = if gfx.surface_format().is_srgb() {
            ImageFormat::Rgba8UnormSrgb
        } else {
            ImageFormat::Rgba8Unorm
        };
        Image::from_pixels(gfx, &vec![0; size.element_product() as usize * 4], format, size.x, size.y)
    });
    gpu.copy_to(image.wgpu().texture());
    image.clone()
}
