//! Walls, sweeps, overlap queries, walkable space and shortest routes. It knows no entities.

mod bounds;
mod convex;
mod grid;
mod mesh;
mod region;
mod route;
mod sweep;

pub use bounds::Bounds;
pub use convex::{Convex, contains, triangles};
pub use grid::Grid;
pub use mesh::Mesh;
pub use region::{Area, walkable};
pub use route::{Reach, Route};
pub use sweep::{Contact, exits, sweep};

/// Shapes that overlap by no more than this many pixels only touch.
pub const SKIN: f64 = 1e-6;
