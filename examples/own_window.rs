//! A Retake world inside a ggez game that has its own window, loop and drawing.
//!
//! `cargo run --example own_window [GAME]` shows the demo, or the game that is named.

use ggez::event::{self, EventHandler};
use ggez::graphics::{Canvas, Color, DrawParam, Text};
use ggez::input::mouse::MouseButton;
use ggez::winit::keyboard::{KeyCode, PhysicalKey};
use ggez::{Context, ContextBuilder, GameError, GameResult, conf};
use retake::{Game, Renderer};

/// Where the world's picture lies in the window.
const CORNER: [f32; 2] = [40.0, 60.0];
const WIDTH: f64 = 720.0;

const KEYS: [(KeyCode, &str); 5] = [
    (KeyCode::ArrowLeft, "left"),
    (KeyCode::ArrowRight, "right"),
    (KeyCode::ArrowUp, "up"),
    (KeyCode::ArrowDown, "down"),
    (KeyCode::Space, "space"),
];

struct Arcade {
    game: Game,
    renderer: Renderer,
}

impl Arcade {
    /// The window's pixels for each of the game's.
    fn scale(&self) -> f64 {
        WIDTH / self.game.size()[0]
    }

    fn tick(&mut self, ctx: &Context) -> Result<(), retake::Problem> {
        let mouse = ctx.mouse.position();
        self.game
            .set_mouse([mouse.x - CORNER[0], mouse.y - CORNER[1]].map(|at| f64::from(at) / self.scale()));
        self.game.set_key("mouse_left", ctx.mouse.button_pressed(MouseButton::Left))?;
        for (code, name) in KEYS {
            self.game.set_key(name, ctx.keyboard.is_physical_key_pressed(&PhysicalKey::Code(code)))?;
        }
        self.game.tick()
    }
}

impl EventHandler for Arcade {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        while ctx.time.check_update_time(self.game.rate() as u32) {
            self.tick(ctx).map_err(|problem| GameError::CustomError(problem.to_string()))?;
        }
        if self.game.has_quit() {
            ctx.request_quit();
        }
        Ok(())
    }

    fn draw(&mut self, ctx: &mut Context) -> GameResult {
        let [width, height] = self.game.size().map(|side| (side * self.scale()).round() as u32);
        let world = self.renderer.draw(&ctx.gfx, &self.game, width, height);
        let (scene, entities) = (self.game.scene(), self.game.entities().count());
        let caption =
            Text::new(format!("ggez draws this line. Below: \"{scene}\", with {entities} entities."));

        let mut canvas = Canvas::from_frame(ctx, Color::from_rgb(58, 44, 72));
        canvas.draw(&caption, [CORNER[0], 24.0]);
        canvas.draw(&world, DrawParam::new().dest(CORNER));
        canvas.finish(ctx)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let game = Game::open(std::env::args().nth(1).unwrap_or(env!("CARGO_MANIFEST_DIR").to_owned()))?;
    let (ctx, events) = ContextBuilder::new("own_window", "retake")
        .window_setup(conf::WindowSetup::default().title("Retake in a ggez game"))
        .window_mode(conf::WindowMode::default().dimensions(800.0, 505.0))
        .build()?;
    let renderer = Renderer::new(&ctx.gfx);
    Ok(event::run(ctx, events, Arcade { game, renderer })?)
}
