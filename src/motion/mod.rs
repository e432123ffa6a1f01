//! Easings, paths, timers and motions: pure maths, in pixels, seconds and radians.

mod ease;
mod path;
mod sum;
#[cfg(test)]
mod tests;
mod timer;
mod transform;

pub use ease::{Ease, Family, Side};
pub use path::{Path, PathError};
pub use sum::{Motion, MotionError};
pub use timer::{Looping, Timer};
pub use transform::{Transform, angle_of, heading};

/// A tolerance in seconds. Anything that would end this soon after a tick's end ends in that tick.
pub const INSTANT: f64 = 1e-9;
