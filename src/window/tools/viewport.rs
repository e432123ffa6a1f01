//! How the world, the game's screen, the window's pixels and egui's points lie in each other.

use egui::{Pos2, Rect};
use glam::DVec2;

use crate::motion::Transform;

#[derive(Clone, Copy)]
pub struct Viewport {
    /// The part of the window that no panel takes, in points.
    pub game_area: Rect,
    /// Pixels to a point.
    pub pixels_per_point: f64,
    /// The game's screen as it lies in the window.
    pub screen: Transform,
    /// The world as it lies on the game's screen.
    pub view: Transform,
}

impl Default for Viewport {
    fn default() -> Viewport {
        Viewport {
            game_area: Rect::EVERYTHING,
            pixels_per_point: 1.0,
            screen: Transform::IDENTITY,
            view: Transform::IDENTITY,
        }
    }
}

impl Viewport {
    pub fn point_to_pixel(&self, point: Pos2) -> DVec2 {
        DVec2::new(point.x.into(), point.y.into()) * self.pixels_per_point
    }

    pub fn pixel_to_point(&self, pixel: DVec2) -> Pos2 {
        (pixel / self.pixels_per_point).as_vec2().to_array().into()
    }

    pub fn screen_to_point(&self, pos: DVec2) -> Pos2 {
        self.pixel_to_point(self.screen.transform_point(pos))
    }

    pub fn world_to_point(&self, pos: DVec2) -> Pos2 {
        self.screen_to_point(self.view.transform_point(pos))
    }

    pub fn polyline(&self, positions: &[DVec2]) -> Vec<Pos2> {
        let mut line: Vec<Pos2> = positions.iter().map(|pos| self.world_to_point(*pos)).collect();
        line.dedup();
        line
    }

    pub fn pixel_to_world(&self, pixel: DVec2) -> DVec2 {
        self.view.inverse_transform_point(self.screen.inverse_transform_point(pixel))
    }

    /// The length in the world of one point.
    pub fn world_units_per_point(&self) -> f64 {
        (self.pixels_per_point / self.screen.scale / self.view.scale).abs()
    }
}
