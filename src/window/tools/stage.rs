//! How the world, the game's screen, the window's pixels and egui's points lie in each other.

use egui::{Pos2, Rect};
use glam::DVec2;

use crate::motion::Transform;

#[derive(Clone, Copy)]
pub struct Stage {
    /// The part of the window that no panel takes, in points.
    pub room: Rect,
    /// Pixels to a point.
    pub density: f64,
    /// The game's screen as it lies in the window.
    pub screen: Transform,
    /// The world as it lies on the game's screen.
    pub view: Transform,
}

impl Default for Stage {
    fn default() -> Stage {
        Stage { room: Rect::EVERYTHING, density: 1.0, screen: Transform::IDENTITY, view: Transform::IDENTITY }
    }
}

impl Stage {
    pub fn pixel(&self, point: Pos2) -> DVec2 {
        DVec2::new(point.x.into(), point.y.into()) * self.density
    }

    pub fn point(&self, pixel: DVec2) -> Pos2 {
        (pixel / self.density).as_vec2().to_array().into()
    }

    pub fn of_screen(&self, place: DVec2) -> Pos2 {
        self.point(self.screen.transform_point(place))
    }

    pub fn of_world(&self, place: DVec2) -> Pos2 {
        self.of_screen(self.view.transform_point(place))
    }

    pub fn line(&self, places: &[DVec2]) -> Vec<Pos2> {
        let mut line: Vec<Pos2> = places.iter().map(|place| self.of_world(*place)).collect();
        line.dedup();
        line
    }

    pub fn in_world(&self, pixel: DVec2) -> DVec2 {
        self.view.inverse_transform_point(self.screen.inverse_transform_point(pixel))
    }

    /// The length in the world of one point.
    pub fn grain(&self) -> f64 {
        (self.density / self.screen.scale / self.view.scale).abs()
    }
}
