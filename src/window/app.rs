//! The window's event loop: it passes events to a view, and draws the view's frames.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use egui::CursorIcon;
use ggez::winit::application::ApplicationHandler;
use ggez::winit::event::WindowEvent;
use ggez::winit::event_loop::{ActiveEventLoop, ControlFlow};
use ggez::winit::window::WindowId;
use glam::UVec2;

use super::Renderer;
use super::context::Context;
use super::fullscreen::Fullscreen;
use super::gpu::{Gpu, UiFrame};
use crate::content::Problem;
use crate::game::Game;
use crate::motion::Transform;
use crate::paint::Interpolation;
use crate::world::UserInput;
use crate::world::picture::Picture;

/// Seconds in which a cutscene's bars slide in or out.
const BAR_SLIDE_SECONDS: f64 = 0.25;

/// What a window shows: a playtest, or an exported game.
pub trait View {
    fn game(&self) -> &Game;
    fn handle_event(&mut self, event: &WindowEvent);
    fn user_input(&mut self, user_input: UserInput);
    /// Plays the time that has passed. Returns the images, fonts and sounds that have changed on disk.
    fn frame(&mut self, seconds: f64) -> Vec<String>;
    /// The playback speed as a multiple of real time.
    /// `None` while the game is paused or is running at full speed to a moment.
    fn speed(&self) -> Option<f64>;
    /// The pictures of the last two ticks, and the fraction by which to interpolate between them.
    fn pictures(&mut self) -> (Rc<Picture>, Rc<Picture>, f64);
    /// Draws the UI around and over the game. `camera` transforms the world to the game's screen.
    fn draw_ui(&mut self, camera: Transform, pixels_per_point: f64, gpu: &mut Gpu) -> (UiFrame, CursorIcon);
    fn is_over(&self) -> bool;
}

struct App<'a> {
    view: &'a mut dyn View,
    renderer: Renderer,
    fullscreen: Fullscreen,
    #[cfg(feature = "audio")]
    speakers: super::speakers::Speakers,
    #[cfg(feature = "gamepad")]
    gamepads: super::gamepad::Gamepads,
    context: Context,
    title: String,
    last_frame: Instant,
    /// Keeps the loop from spinning where nothing waits for the screen's refresh.
    min_frame_time: Duration,
    bars: f64,
    is_occluded: bool,
    failure: Option<Problem>,
}

/// Plays until the window is closed or the view is over, and then saves the last frame to `picture`.
pub fn run(view: &mut dyn View, picture: Option<PathBuf>) -> Result<(), Problem> {
    let settings = &view.game().host.settings;
    let (context, events) = Context::open(settings)?;
    let monitor = context.gfx.window().current_monitor();
    let millihertz = monitor.and_then(|it| it.refresh_rate_millihertz()).unwrap_or(0).max(60_000);
    let mut app = App {
        renderer: Renderer::new(&context.gfx),
        fullscreen: Fullscreen::default(),
        #[cfg(feature = "audio")]
        speakers: super::speakers::Speakers::open(),
        #[cfg(feature = "gamepad")]
        gamepads: super::gamepad::Gamepads::open(settings),
        title: settings.title.clone(),
        last_frame: Instant::now(),
        min_frame_time: Duration::from_secs(800) / millihertz,
        bars: f64::from(crate::world::cutscenes::has_bars(view.game().world())),
        is_occluded: false,
        failure: None,
        context,
        view,
    };
    app.fullscreen.sync_to(app.view.game().is_fullscreen(), app.context.gfx.window());
    app.resize_to_window();
    events.run_app(&mut app).map_err(|error| Problem::new(format!("the window was lost: {error}")))?;
    app.failure.take().map_or(Ok(()), Err)?;
    let Some(path) = picture else { return Ok(()) };
    let saved = app.renderer.gpu.pixels()?.save_with_format(&path, image::ImageFormat::Png);
    saved.map_err(|error| Problem::new(format!("cannot write \"{}\": {error}", path.display())))
}

impl App<'_> {
    /// Resizes the render target to the window. Returns whether any of the window is visible.
    fn resize_to_window(&mut self) -> bool {
        let size = UVec2::from(<[u32; 2]>::from(self.context.gfx.window().inner_size()));
        self.renderer.gpu.resize(size);
        !self.is_occluded && size.min_element() > 0
    }

    fn advance(&mut self, seconds: f64) {
        #[cfg(feature = "gamepad")]
        for user_input in self.gamepads.user_inputs() {
            self.view.user_input(user_input);
        }
        if let Some(user_input) = self.fullscreen.user_input(self.context.gfx.window()) {
            self.view.user_input(user_input);
        }
        let changed = self.view.frame(seconds);
        let game = self.view.game();
        for file in changed {
            self.renderer.painter.reload(&file, game.source());
            #[cfg(feature = "audio")]
            self.speakers.reload(&file, game.source());
        }
        #[cfg(feature = "audio")]
        self.speakers.sync_to(game, self.view.speed());
        #[cfg(feature = "gamepad")]
        self.gamepads.sync_to(game.world(), self.view.speed().is_some());
        // Scrubbing past a change of `game.fullscreen` leaves the window alone.
        if self.view.speed().is_some() {
            self.fullscreen.sync_to(game.is_fullscreen(), self.context.gfx.window());
        }
        if self.title != game.host.settings.title {
            self.title.clone_from(&game.host.settings.title);
            self.context.gfx.set_window_title(&self.title);
        }
    }

    fn draw(&mut self, seconds: f64) -> ggez::GameResult {
        if !self.resize_to_window() {
            return Ok(());
        }
        let (before, now, fraction) = self.view.pictures();
        self.bars += (f64::from(now.has_bars) - self.bars)
            .clamp(-seconds / BAR_SLIDE_SECONDS, seconds / BAR_SLIDE_SECONDS);
        let interpolation = Interpolation { before: &before, now: &now, fraction, bars: self.bars };
        let pixels_per_point = self.context.gfx.window().scale_factor();
        let (ui_frame, cursor) =
            self.view.draw_ui(interpolation.view(), pixels_per_point, &mut self.renderer.gpu);

        let gfx = &mut self.context.gfx;
        gfx.window().set_cursor(super::keys::cursor(cursor));
        let image = self.renderer.paint(gfx, &interpolation, self.view.game().source(), Some(ui_frame));
        gfx.begin_frame()?;
        gfx.present(&image)?;
        gfx.end_frame()
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, events: &ActiveEventLoop, mut id: WindowId, mut event: WindowEvent) {
        ggez::event::process_window_event(&mut self.context, &mut id, &mut event);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::Occluded(is_occluded) => self.is_occluded = is_occluded,
            event if self.fullscreen.handle_event(&event, self.context.gfx.window()) => {}
            event => self.view.handle_event(&event),
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let elapsed = self.last_frame.elapsed();
        if elapsed >= self.min_frame_time && !events.exiting() {
            self.last_frame += elapsed;
            self.advance(elapsed.as_secs_f64());
            let drawn = self.draw(elapsed.as_secs_f64());
            self.failure = drawn.err().map(|error| Problem::new(format!("cannot draw: {error}")));
            if self.failure.is_some() || self.view.is_over() {
                events.exit();
            }
        }
        events.set_control_flow(ControlFlow::WaitUntil(self.last_frame + self.min_frame_time));
    }
}
