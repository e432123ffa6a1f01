//! Easings, paths, timers and motions: pure maths, in pixels, seconds and radians.

mod ease;
mod frame;
mod path;
mod sum;
#[cfg(test)]
mod tests;
mod timer;

pub use ease::{Ease, Family, Side};
pub use frame::{Frame, angle_of, heading};
pub use path::{Path, PathError};
pub use sum::{Motion, MotionError};
pub use timer::{Looping, Timer};

/// What ends within this many seconds of a tick's end ends in that tick.
pub const INSTANT: f64 = 1e-9;
