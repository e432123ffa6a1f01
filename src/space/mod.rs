//! Walls, sweeps, overlap queries, shortest routes, avoidance and ways by jumping. It knows no entities.

mod avoidance;
mod bounds;
mod convex;
mod flight;
mod grid;
mod journey;
mod pairs;
mod region;
mod route;
mod sweep;
mod terrain;
#[cfg(test)]
mod tests;
mod tree;
mod triangles;

pub use avoidance::{Encounter, Limit, gap_to, nearest_velocity};
pub use bounds::Bounds;
pub use convex::{Convex, contains, convex_pieces, triangles};
pub use flight::{Flight, Gait};
pub use grid::Grid;
pub use journey::{Goal, Leg, Planner};
pub use pairs::each_pair;
pub use region::Area;
pub use route::{Chart, Edge, Outline, Reach, Route, Survey, Walls};
pub use sweep::{Contact, exits, sweep, sweep_to_box};
pub use terrain::Terrain;
pub use tree::Tree;

/// Shapes that overlap by no more than this many pixels only touch.
pub const SKIN: f64 = 1e-6;
