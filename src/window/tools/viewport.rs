//! Converting between the world, the game's screen, the window's pixels and egui's points.

use egui::{Pos2, Rect};
use glam::DVec2;

use crate::motion::Transform;

#[derive(Clone, Copy)]
pub struct Viewport {
    /// The part of the window that no panel covers, in points.
    pub game_area: Rect,
    pub pixels_per_point: f64,
    /// Transforms the game's screen to the window's pixels.
    pub screen: Transform,
    /// Transforms the world to the game's screen.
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

    pub fn world_units_per_point(&self) -> f64 {
        (self.pixels_per_point / self.screen.scale / self.view.scale).abs()
    }
}
