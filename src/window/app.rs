//! The window's loop: events in, a frame out.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use ggez::winit::application::ApplicationHandler;
use ggez::winit::event::WindowEvent;
use ggez::winit::event_loop::{ActiveEventLoop, ControlFlow};
use ggez::winit::window::WindowId;
use glam::UVec2;

use super::Renderer;
use super::context::Context;
use super::hands::Hands;
use super::paint::Blend;
use super::tools::Tools;
use crate::content::Problem;
use crate::playtest::Playtest;

/// Seconds in which a cutscene's bars slide in or out.
const SLIDE: f64 = 0.25;

struct App {
    playtest: Playtest,
    renderer: Renderer,
    tools: Tools,
    hands: Hands,
    #[cfg(feature = "audio")]
    speakers: super::sound::Speakers,
    #[cfg(feature = "gamepad")]
    gamepads: super::gamepad::Gamepads,
    context: Context,
    title: String,
    last_frame: Instant,
    /// Keeps the loop from spinning where nothing waits for the screen's refresh.
    shortest_frame: Duration,
    bars: f64,
    covered: bool,
    failure: Option<Problem>,
}

/// Plays until the window is closed or the playtest is over, and then saves the last frame to `picture`.
pub fn run(playtest: Playtest, picture: Option<PathBuf>) -> Result<(), Problem> {
    let (context, events) = Context::open(playtest.settings())?;
    let monitor = context.gfx.window().current_monitor();
    let millihertz = monitor.and_then(|it| it.refresh_rate_millihertz()).unwrap_or(0).max(60_000);
    let mut app = App {
        renderer: Renderer::new(&context.gfx),
        tools: Tools::new(),
        hands: Hands::default(),
        #[cfg(feature = "audio")]
        speakers: super::sound::Speakers::open(),
        #[cfg(feature = "gamepad")]
        gamepads: super::gamepad::Gamepads::open(playtest.settings()),
        title: playtest.settings().title.clone(),
        last_frame: Instant::now(),
        shortest_frame: Duration::from_secs(800) / millihertz,
        bars: f64::from(playtest.game().world().has_bars()),
        covered: false,
        failure: None,
        context,
        playtest,
    };
    app.fit();
    events.run_app(&mut app).map_err(|error| Problem::new(format!("the window was lost: {error}")))?;
    app.failure.take().map_or(Ok(()), Err)?;
    let Some(path) = picture else { return Ok(()) };
    let saved = app.renderer.gpu.pixels()?.save_with_format(&path, image::ImageFormat::Png);
    saved.map_err(|error| Problem::new(format!("cannot write \"{}\": {error}", path.display())))
}

impl App {
    /// Makes the picture as large as the window, and says whether there is any window to see.
    fn fit(&mut self) -> bool {
        let size = UVec2::from(<[u32; 2]>::from(self.context.gfx.window().inner_size()));
        self.renderer.gpu.resize(size);
        !self.covered && size.min_element() > 0
    }

    fn advance(&mut self, seconds: f64) {
        #[cfg(feature = "gamepad")]
        for gesture in self.gamepads.gestures() {
            self.playtest.gesture(gesture);
        }
        self.playtest.frame(seconds);
        for file in self.playtest.changed_media() {
            self.renderer.painter.reload(&file, self.playtest.folder());
            #[cfg(feature = "audio")]
            self.speakers.reload(&file, self.playtest.folder());
        }
        #[cfg(feature = "audio")]
        self.speakers.follow(&self.playtest);
        if self.title != self.playtest.settings().title {
            self.title.clone_from(&self.playtest.settings().title);
            self.context.gfx.set_window_title(&self.title);
        }
    }

    fn draw(&mut self, seconds: f64) -> ggez::GameResult {
        if !self.fit() {
            return Ok(());
        }
        let (before, now, share) = self.tools.pictures(&mut self.playtest);
        self.bars += (f64::from(now.has_bars) - self.bars).clamp(-seconds / SLIDE, seconds / SLIDE);
        let blend = Blend { before: &before, now: &now, share, bars: self.bars };
        let density = self.context.gfx.window().scale_factor();
        let tools = self.tools.show(&mut self.playtest, blend.view(), density, &mut self.renderer.gpu);

        let gfx = &mut self.context.gfx;
        gfx.window().set_cursor(super::keys::cursor(self.tools.cursor));
        let image = self.renderer.paint(gfx, &blend, self.playtest.folder(), Some(tools));
        gfx.begin_frame()?;
        gfx.present(&image)?;
        gfx.end_frame()
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, events: &ActiveEventLoop, mut id: WindowId, mut event: WindowEvent) {
        ggez::event::process_window_event(&mut self.context, &mut id, &mut event);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::Occluded(covered) => self.covered = covered,
            event => self.hands.route(&event, &mut self.tools, &mut self.playtest),
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let elapsed = self.last_frame.elapsed();
        if elapsed >= self.shortest_frame && !events.exiting() {
            self.last_frame += elapsed;
            self.advance(elapsed.as_secs_f64());
            let drawn = self.draw(elapsed.as_secs_f64());
            self.failure = drawn.err().map(|error| Problem::new(format!("cannot draw: {error}")));
            if self.failure.is_some() || self.playtest.is_over(true) {
                events.exit();
            }
        }
        events.set_control_flow(ControlFlow::WaitUntil(self.last_frame + self.shortest_frame));
    }
}
