//! The window's event loop: it passes events to a view, and draws the view's frames.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use egui::CursorIcon;
use ggez::winit::application::ApplicationHandler;
use ggez::winit::event::WindowEvent;
use ggez::winit::event_loop::{ActiveEventLoop, ControlFlow};
use ggez::winit::window::{Window, WindowId};
use glam::UVec2;

use super::context::Context;
use super::fullscreen::Fullscreen;
use super::gpu::{Gpu, UiFrame};
use crate::content::Problem;
use crate::game::Game;
use crate::motion::Transform;
use crate::paint::{Interpolation, Painter, slide_bars};
use crate::world::UserInput;
use crate::world::picture::Picture;

/// While the window is not asked to draw, the game still advances this often.
const HIDDEN_FRAME_TIME: Duration = Duration::from_millis(25);
/// How often the monitor's rate is read. On Wayland it is unknown until the window has been shown.
const MONITOR_INTERVAL: Duration = Duration::from_millis(500);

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
    gpu: Gpu,
    painter: Painter,
    fullscreen: Fullscreen,
    #[cfg(feature = "audio")]
    speakers: super::speakers::Speakers,
    #[cfg(feature = "gamepad")]
    gamepads: super::gamepads::Gamepads,
    context: Context,
    title: String,
    /// When the last frame began.
    last_frame: Instant,
    /// When the last request to draw was finished.
    last_drawn: Instant,
    /// Keeps the loop from spinning where nothing waits for the screen's refresh.
    min_frame_time: Duration,
    monitor_checked: Instant,
    /// Whether the game has advanced since it was last painted.
    is_stale: bool,
    bars: f64,
    is_occluded: bool,
    failure: Option<Problem>,
}

/// Plays until the window is closed or the view is over, and then saves the last frame to `picture`.
pub fn run(view: &mut dyn View, picture: Option<PathBuf>) -> Result<(), Problem> {
    let settings = &view.game().host.settings;
    let (context, events) = Context::open(settings)?;
    let mut app = App {
        gpu: context.new_gpu(),
        painter: Painter::default(),
        fullscreen: Fullscreen::default(),
        #[cfg(feature = "audio")]
        speakers: super::speakers::Speakers::open(),
        #[cfg(feature = "gamepad")]
        gamepads: super::gamepads::Gamepads::open(settings),
        title: settings.title.clone(),
        last_frame: Instant::now(),
        last_drawn: Instant::now(),
        min_frame_time: min_frame_time(context.window()),
        monitor_checked: Instant::now(),
        is_stale: true,
        bars: f64::from(crate::world::cutscenes::has_bars(view.game().world())),
        is_occluded: false,
        failure: None,
        context,
        view,
    };
    app.fullscreen.sync_to(app.view.game().is_fullscreen(), app.context.window());
    app.resize_to_window();
    app.context.window().request_redraw();
    events.run_app(&mut app).map_err(|error| Problem::new(format!("the window was lost: {error}")))?;
    app.failure.take().map_or(Ok(()), Err)?;
    let Some(path) = picture else { return Ok(()) };
    if app.is_stale {
        app.paint(0.0);
    }
    let saved = app.gpu.pixels()?.save_with_format(&path, image::ImageFormat::Png);
    saved.map_err(|error| Problem::new(format!("cannot write \"{}\": {error}", path.display())))
}

/// A little less than one refresh of the monitor that the window is on.
fn min_frame_time(window: &Window) -> Duration {
    let millihertz = window.current_monitor().and_then(|it| it.refresh_rate_millihertz());
    Duration::from_secs(800) / millihertz.unwrap_or(0).max(60_000)
}

impl App<'_> {
    /// Resizes the render target to the window. Returns whether any of the window is visible.
    fn resize_to_window(&mut self) -> bool {
        let size = UVec2::from(<[u32; 2]>::from(self.context.window().inner_size()));
        self.gpu.resize(size);
        !self.is_occluded && size.min_element() > 0
    }

    /// Plays the time since the last frame, and returns it in seconds.
    fn advance(&mut self) -> f64 {
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        self.is_stale = true;
        #[cfg(feature = "gamepad")]
        for user_input in self.gamepads.user_inputs() {
            self.view.user_input(user_input);
        }
        if let Some(user_input) = self.fullscreen.user_input(self.context.window()) {
            self.view.user_input(user_input);
        }
        let changed = self.view.frame(seconds);
        let game = self.view.game();
        for file in changed {
            self.painter.reload(&file, game.source());
            #[cfg(feature = "audio")]
            self.speakers.reload(&file, game.source());
        }
        #[cfg(feature = "audio")]
        self.speakers.sync_to(game, self.view.speed());
        #[cfg(feature = "gamepad")]
        self.gamepads.sync_to(game.world(), self.view.speed().is_some());
        // Scrubbing past a change of `game.fullscreen` leaves the window alone.
        if self.view.speed().is_some() {
            self.fullscreen.sync_to(game.is_fullscreen(), self.context.window());
        }
        if self.title != game.host.settings.title {
            self.title.clone_from(&game.host.settings.title);
            self.context.window().set_title(&self.title);
        }
        seconds
    }

    fn paint(&mut self, seconds: f64) {
        self.is_stale = false;
        let (before, now, fraction) = self.view.pictures();
        self.bars = slide_bars(self.bars, &now, seconds);
        let interpolation = Interpolation { before: &before, now: &now, fraction, bars: self.bars };
        let pixels_per_point = self.context.window().scale_factor();
        let (ui_frame, cursor) = self.view.draw_ui(interpolation.view(), pixels_per_point, &mut self.gpu);
        self.context.window().set_cursor(super::keys::cursor(cursor));
        self.gpu.paint(&mut self.painter, &interpolation, self.view.game().source(), Some(ui_frame));
    }

    /// The window draws only when it is asked to. On Wayland, drawing in a hidden window would block. Each frame
    /// requests the next, since on Windows no other event comes while the window is dragged.
    fn redraw(&mut self) {
        if self.monitor_checked.elapsed() >= MONITOR_INTERVAL {
            self.monitor_checked = Instant::now();
            self.min_frame_time = min_frame_time(self.context.window());
        }
        std::thread::sleep(self.min_frame_time.saturating_sub(self.last_frame.elapsed()));
        let seconds = self.advance();
        if self.resize_to_window() {
            self.paint(seconds);
            let presented = self.context.present(&self.gpu);
            self.failure = presented.err().map(|error| Problem::new(format!("cannot draw: {error}")));
        }
        self.last_drawn = Instant::now();
        self.context.window().request_redraw();
    }

    fn is_over(&self) -> bool {
        self.failure.is_some() || self.view.is_over()
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, events: &ActiveEventLoop, id: WindowId, mut event: WindowEvent) {
        // A window that could not be drawn in has been dropped, and its last events still come.
        if id != self.context.window().id() {
            return;
        }
        self.context.handle_event(&mut event);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested if events.exiting() || self.is_over() => events.exit(),
            WindowEvent::RedrawRequested => self.redraw(),
            WindowEvent::Occluded(is_occluded) => self.is_occluded = is_occluded,
            event if self.fullscreen.handle_event(&event, self.context.window()) => {}
            event => self.view.handle_event(&event),
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let due = |app: &App| app.last_frame.max(app.last_drawn) + HIDDEN_FRAME_TIME;
        if Instant::now() >= due(self) && !events.exiting() && !self.is_over() {
            self.advance();
        }
        if self.is_over() {
            events.exit();
        }
        events.set_control_flow(ControlFlow::WaitUntil(due(self)));
    }
}
