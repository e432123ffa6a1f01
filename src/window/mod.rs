//! The desktop window, and the only code that uses ggez.
//! It shows the picture, plays the sound, and gathers input.

mod app;
mod context;
mod fullscreen;
#[cfg(feature = "gamepad")]
mod gamepads;
mod gpu;
mod keys;
mod multiply;
mod offscreen;
mod opengl;
mod player_view;
mod renderer;
#[cfg(feature = "audio")]
mod speakers;
mod theme;
#[cfg(tools)]
mod tools;

pub use app::run;
pub use offscreen::Offscreen;
pub use player_view::PlayerView;
pub use renderer::Renderer;
#[cfg(tools)]
pub use tools::PlaytestView;
