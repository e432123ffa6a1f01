//! Opening the window, and showing a frame in it. ggez's own context fails without sound and gamepad devices, so
//! this context includes neither.

use ggez::conf::{Backend, Conf, WindowMode, WindowSetup};
use ggez::context::{ContextFields, HasMut};
use ggez::filesystem::Filesystem;
use ggez::graphics::{GraphicsContext, Image};
use ggez::input::{keyboard::KeyboardContext, mouse::MouseContext};
use ggez::winit::dpi::LogicalSize;
use ggez::winit::event::WindowEvent;
use ggez::winit::event_loop::EventLoop;
use ggez::winit::window::Window;
use glam::DVec2;

use super::gpu::Gpu;
use super::offscreen::NO_DRIVER;
use super::opengl::OpenGlWindow;
use super::renderer::copy_to_image;
use crate::content::{Problem, Settings};

/// A game smaller than this opens at the largest whole multiple of its size that fits within this size.
const MAX_ZOOMED_SIZE: DVec2 = DVec2::new(1000.0, 720.0);
/// The part of a screen, in points, that is left for a title bar and a task bar.
const SCREEN_MARGIN: DVec2 = DVec2::new(0.0, 80.0);

pub struct GgezWindow {
    gfx: GraphicsContext,
    fields: ContextFields,
    keyboard: KeyboardContext,
    mouse: MouseContext,
    image: Option<Image>,
}

pub enum Context {
    Ggez(Box<GgezWindow>),
    OpenGl(Box<OpenGlWindow>),
}

/// Returns the size at which to open a game, in points.
fn opening_size(game: DVec2, screen: Option<DVec2>) -> LogicalSize<f64> {
    let room = screen.map_or(DVec2::splat(4096.0), |screen| (screen - SCREEN_MARGIN).max(screen / 2.0));
    let zoom = (MAX_ZOOMED_SIZE.min(room) / game).min_element().floor().max(1.0);
    (game * zoom.min((room / game).min_element())).floor().max(DVec2::ONE).to_array().into()
}

impl GgezWindow {
    /// The `Filesystem` exists only because ggez requires one. A game's files are read through its `Folder`.
    fn open(events: &EventLoop<()>, title: &str, size: LogicalSize<f64>) -> ggez::GameResult<GgezWindow> {
        let files = Filesystem::new("retake", "retake", "resources", "resources.zip")?;
        let window_mode = WindowMode {
            logical_size: Some(size.cast()),
            resizable: true,
            resize_on_scale_factor_change: true,
            visible: false,
            ..WindowMode::default()
        };
        let window_setup = WindowSetup::default().title(title);
        let conf = Conf { window_mode, window_setup, backend: Backend::OnlyPrimary };
        let gfx = GraphicsContext::new("retake", events, &conf, &files)?;
        let fields = ContextFields { conf, continuing: true, quit_requested: false };
        Ok(GgezWindow {
            gfx,
            fields,
            keyboard: KeyboardContext::new(),
            mouse: MouseContext::new(),
            image: None,
        })
    }
}

impl Context {
    pub fn open(settings: &Settings) -> Result<(Context, EventLoop<()>), Problem> {
        let events = EventLoop::new().map_err(|_| {
            Problem::new("cannot open a window: there is no display")
                .advise("--headless plays without one, and `retake render` draws a picture.")
        })?;
        let size = opening_size(settings.size, None);
        let mut context = match GgezWindow::open(&events, &settings.title, size) {
            Ok(window) => Context::Ggez(Box::new(window)),
            Err(first) => {
                let attributes = Window::default_attributes()
                    .with_title(&settings.title)
                    .with_inner_size(size)
                    .with_visible(false);
                let cannot =
                    |second| Problem::new(format!("cannot open a window: {first}; with OpenGL, {second}"));
                let window = OpenGlWindow::open(&events, attributes)
                    .map_err(|error| cannot(error).advise(NO_DRIVER))?;
                Context::OpenGl(Box::new(window))
            }
        };
        // The screen's size can be learnt only through a window.
        let window = context.window();
        let monitor = window.current_monitor().or_else(|| window.available_monitors().next());
        let screen =
            monitor.map(|it| DVec2::from_array(it.size().to_logical::<f64>(it.scale_factor()).into()));
        let fitted = opening_size(settings.size, screen.filter(|screen| screen.min_element() > 0.0));
        if let Some(size) = (fitted != size).then(|| window.request_inner_size(fitted)).flatten() {
            context.handle_event(&mut WindowEvent::Resized(size));
        }
        context.window().set_visible(true);
        Ok((context, events))
    }

    pub fn window(&self) -> &Window {
        match self {
            Context::Ggez(it) => it.gfx.window(),
            Context::OpenGl(it) => &it.window,
        }
    }

    pub fn new_gpu(&self) -> Gpu {
        match self {
            Context::Ggez(it) => Gpu::new(it.gfx.wgpu().device.clone(), it.gfx.wgpu().queue.clone()),
            Context::OpenGl(it) => it.new_gpu(),
        }
    }

    pub fn handle_event(&mut self, event: &mut WindowEvent) {
        let mut id = self.window().id();
        if let Context::Ggez(it) = self {
            ggez::event::process_window_event(&mut **it, &mut id, event);
        }
    }

    /// Shows what has been drawn.
    pub fn present(&mut self, gpu: &Gpu) -> ggez::GameResult {
        match self {
            Context::Ggez(it) => {
                let image = copy_to_image(gpu, &it.gfx, &mut it.image);
                it.gfx.begin_frame()?;
                it.gfx.present(&image)?;
                it.gfx.end_frame()?;
            }
            Context::OpenGl(it) => it.present(gpu),
        }
        Ok(())
    }
}

macro_rules! parts {
    ($($field:ident: $part:ty),*) => {$(
        impl HasMut<$part> for GgezWindow {
            fn retrieve_mut(&mut self) -> &mut $part {
                &mut self.$field
            }
        }
    )*};
}

parts!(gfx: GraphicsContext, fields: ContextFields, keyboard: KeyboardContext, mouse: MouseContext);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_keeps_its_proportions_and_fits_the_screen() {
        let size = |game: [f64; 2], screen: [f64; 2]| {
            <[f64; 2]>::from(opening_size(game.into(), Some(screen.into())))
        };
        assert_eq!(size([320.0, 180.0], [1920.0, 1080.0]), [960.0, 540.0]);
        assert_eq!(size([320.0, 180.0], [800.0, 600.0]), [640.0, 360.0]);
        assert_eq!(size([1920.0, 1080.0], [1280.0, 620.0]), [960.0, 540.0]);
    }
}
