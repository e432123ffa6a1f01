//! Geometry: shapes, sweeps, spatial queries, pathfinding and avoidance. This layer knows no entities.

mod avoidance;
mod bounds;
mod bvh;
mod circle;
mod convex;
mod grid;
mod pairs;
mod platforming;
mod region;
mod route;
mod sweep;
#[cfg(test)]
mod tests;
mod triangles;

pub use avoidance::{HalfPlane, VelocityObstacle, nearest_velocity, signed_distance};
pub use bounds::Bounds;
pub use bvh::Bvh;
pub use circle::{Circle, polygon_around_ellipse};
pub use convex::{Convex, convex_pieces, polygon_contains, triangles};
pub use grid::Grid;
pub use pairs::each_pair;
pub use platforming::{
    Abilities, Crossing, Flight, Footing, Leg, MovingPlatform, PlatformGoal, PlatformPlanner, RideSearch,
    RideStep, Terrain,
};
pub use region::WalkArea;
pub use route::{Edge, PatchSource, Pathfinder, Route, RouteStatus, VisibilityGraph, WallCells, WallOutline};
pub use sweep::{Contact, separations, sweep, sweep_to_box};

/// Shapes that overlap by no more than this many pixels only touch.
pub const SKIN: f64 = 1e-6;
