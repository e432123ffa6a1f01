//! Tests that need a graphics driver. Most also need a display and xdotool:
//! `xvfb-run -a cargo test --features audio,gamepad --test window -- --ignored`.
#![cfg(feature = "window")]

mod desktops;
mod dialogue;
mod drawing;
mod effects;
mod export;
mod playing;
mod public_data;
mod rig;
#[cfg(all(feature = "audio", target_os = "linux"))]
mod sound;
mod text;
mod tools;
mod video;
