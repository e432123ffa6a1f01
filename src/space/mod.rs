//! Walls, sweeps, overlap queries, walkable space, shortest routes and ways by jumping. It knows no entities.

mod bounds;
mod convex;
mod flight;
mod grid;
mod journey;
mod mesh;
mod region;
mod route;
mod sweep;
mod terrain;
#[cfg(test)]
mod tests;

pub use bounds::Bounds;
pub use convex::{Convex, contains, convex_pieces, triangles};
pub use flight::{Flight, Gait};
pub use grid::Grid;
pub use journey::{Goal, Leg, Planner};
pub use mesh::Mesh;
pub use region::{Area, walkable};
pub use route::{Reach, Route};
pub use sweep::{Contact, exits, sweep};
pub use terrain::Terrain;

/// Shapes that overlap by no more than this many pixels only touch.
pub const SKIN: f64 = 1e-6;
