//! A camera that the author can pan and zoom. It has no effect on the world.

use std::rc::Rc;

use egui::Painter;
use glam::DVec2;

use super::{Viewport, overlays, theme};
use crate::content::Color;
use crate::motion::Transform;
use crate::playtest::Playtest;
use crate::space::Bounds;
use crate::world::picture::Picture;
use crate::world::{World, picture};

const MIN_ZOOM: f64 = 0.05;
const MAX_ZOOM: f64 = 20.0;

pub struct FreeCamera {
    /// Transforms the world to the game's screen.
    view: Transform,
    /// The last picture, which stays on screen during a replay.
    last: Option<Rc<Picture>>,
}

impl FreeCamera {
    pub fn new(view: Transform) -> FreeCamera {
        FreeCamera { view, last: None }
    }

    /// `by`, and the `center` of `zoom`, are in the pixels of the game's screen.
    pub fn pan(&mut self, by: DVec2) {
        self.view.origin += by;
    }

    pub fn zoom(&mut self, notches: f64, center: DVec2) {
        let anchor = self.view.inverse_transform_point(center);
        self.view.scale = (self.view.scale * 1.2f64.powf(notches)).clamp(MIN_ZOOM, MAX_ZOOM);
        self.view.origin += center - self.view.transform_point(anchor);
    }

    /// Bars and fades are left out, since they would hide what is being looked at.
    pub fn picture(&mut self, playtest: &Playtest) -> Rc<Picture> {
        self.last.take_if(|_| !playtest.is_replaying());
        let make = || Picture {
            has_bars: false,
            fade_color: Color::CLEAR,
            ..picture::picture_with_view(playtest.game().world(), self.view)
        };
        self.last.get_or_insert_with(|| Rc::new(make())).clone()
    }
}

/// Draws the edge of what the game's own camera sees.
pub fn outline_game_view(painter: &Painter, viewport: &Viewport, world: &World) {
    let corners = Bounds::sized(DVec2::ZERO, world.size)
        .corners()
        .map(|corner| world.view().inverse_transform_point(corner));
    overlays::outlined_line(painter, overlays::closed(viewport.polyline(&corners)), 1.0, theme::VIOLET);
}
