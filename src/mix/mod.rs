//! Mixes a game's sound into samples, for an audio device or for a video.

mod channel;
mod soundtrack;
#[cfg(test)]
mod tests;
mod voices;

pub use soundtrack::Soundtrack;
#[cfg(feature = "audio")]
pub use voices::Mix;
