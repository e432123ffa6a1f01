//! A game's sound, mixed for the machine's device or into a buffer.

mod mix;
mod player;
mod soundtrack;
#[cfg(feature = "audio")]
mod speakers;
#[cfg(test)]
mod tests;

pub use soundtrack::Soundtrack;
#[cfg(feature = "audio")]
pub use speakers::Speakers;
