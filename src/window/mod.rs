//! The only code that knows ggez and egui: draws the picture, plays the sounds, gathers input; the tools on top.

mod app;
mod context;
mod fullscreen;
#[cfg(feature = "gamepad")]
mod gamepad;
mod keys;
mod offscreen;
mod paint;
mod renderer;
mod sound;
mod theatre;
mod theme;
mod tools;

pub use app::run;
pub use offscreen::Offscreen;
pub use renderer::Renderer;
pub use sound::Soundtrack;
pub use theatre::Theatre;
pub use tools::Workshop;
