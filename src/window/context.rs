//! Opening the window. ggez's own context fails without sound and gamepad devices, so this context includes
//! neither.

use ggez::conf::{Conf, WindowMode, WindowSetup};
use ggez::context::{ContextFields, HasMut};
use ggez::filesystem::Filesystem;
use ggez::graphics::GraphicsContext;
use ggez::input::{keyboard::KeyboardContext, mouse::MouseContext};
use ggez::winit::dpi::LogicalSize;
use ggez::winit::event_loop::EventLoop;
use glam::DVec2;

use super::offscreen::NO_DRIVER;
use crate::content::{Problem, Settings};

/// A game smaller than this opens at the largest whole multiple of its size that fits within this size.
const MAX_ZOOMED_SIZE: DVec2 = DVec2::new(1000.0, 720.0);

pub struct Context {
    pub gfx: GraphicsContext,
    fields: ContextFields,
    keyboard: KeyboardContext,
    mouse: MouseContext,
}

impl Context {
    /// The `Filesystem` exists only because ggez requires one. A game's files are read through its `Folder`.
    pub fn open(settings: &Settings) -> Result<(Context, EventLoop<()>), Problem> {
        let events = EventLoop::new().map_err(|_| {
            Problem::new("cannot open a window: there is no display")
                .advise("--headless plays without one, and `retake render` draws a picture.")
        })?;
        let cannot = |error: ggez::GameError| Problem::new(format!("cannot open a window: {error}"));
        let files = Filesystem::new("retake", "retake", "resources", "resources.zip").map_err(cannot)?;

        let zoom = (MAX_ZOOMED_SIZE / settings.size).min_element().floor().max(1.0);
        let size = (settings.size * zoom).min(DVec2::splat(4096.0)).as_vec2();
        let window_mode = WindowMode {
            logical_size: Some(LogicalSize::new(size.x, size.y)),
            resizable: true,
            resize_on_scale_factor_change: true,
            ..WindowMode::default()
        };
        let conf =
            Conf { window_mode, window_setup: WindowSetup::default().title(&settings.title), ..Conf::new() };
        let gfx = GraphicsContext::new("retake", &events, &conf, &files);
        let gfx = gfx.map_err(|error| cannot(error).advise(NO_DRIVER))?;
        let fields = ContextFields { conf, continuing: true, quit_requested: false };
        Ok((Context { gfx, fields, keyboard: KeyboardContext::new(), mouse: MouseContext::new() }, events))
    }
}

macro_rules! parts {
    ($($field:ident: $part:ty),*) => {$(
        impl HasMut<$part> for Context {
            fn retrieve_mut(&mut self) -> &mut $part {
                &mut self.$field
            }
        }
    )*};
}

parts!(gfx: GraphicsContext, fields: ContextFields, keyboard: KeyboardContext, mouse: MouseContext);
