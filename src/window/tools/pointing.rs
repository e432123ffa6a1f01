//! What the pointer does on the game's picture while a tool has it.

use egui::{Order, Pos2};
use glam::DVec2;

use super::free_camera::FreeCamera;
use super::{Tools, inspector};
use crate::content::Key;
use crate::playtest::Playtest;

/// Pixels that a press may stray, and still be a click.
const STEADY: f64 = 4.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Touch {
    Press(Key),
    Move,
    Release,
    /// So many notches up.
    Wheel(f64),
}

#[derive(Default)]
pub struct Pointing {
    /// While the free camera is held: where the pointer last was, and how far it has come.
    panning: Option<(DVec2, f64)>,
    /// On some systems what has been copied lasts only as long as this does.
    clipboard: Option<arboard::Clipboard>,
}

impl Tools {
    pub fn wants_pointer(&self, at: Pos2, playtest: &Playtest) -> bool {
        let is_on_a_handle =
            || self.shown.timeline && self.tracks.handle_at(at, &self.stage, playtest).is_some();
        self.shown.path_editor
            || self.shown.inspector
            || self.free_camera.is_some()
            || self.has_panel_at(at)
            || is_on_a_handle()
    }

    fn has_panel_at(&self, at: Pos2) -> bool {
        (self.has_a_bar() && !self.stage.room.contains(at))
            || egui::Popup::is_any_open(&self.egui)
            || self
                .egui
                .layer_id_at(at)
                .is_some_and(|it| it.order == Order::Middle || it.order == Order::Foreground)
    }

    /// The place in the world at a pixel of the window, as a script would write it.
    pub(super) fn place_at(&self, pixel: DVec2) -> String {
        let place = self.stage.in_world(pixel).round() + 0.0;
        format!("{{ {}, {} }}", place.x, place.y)
    }

    /// `pointer` is in the window's pixels.
    pub fn touch(&mut self, touch: Touch, pointer: DVec2, playtest: &mut Playtest) {
        let (stage, at) = (self.stage, self.stage.point(pointer));
        let is_left = touch == Touch::Press(Key::MOUSE_LEFT);
        match (touch, self.pointing.panning, &mut self.free_camera) {
            (Touch::Move, Some((last, so_far)), Some(camera)) => {
                camera.pan(stage.screen.inverse_transform_vector(pointer - last));
                self.pointing.panning = Some((pointer, so_far + pointer.distance(last)));
            }
            (Touch::Release, Some((_, so_far)), _) => {
                self.pointing.panning = None;
                if so_far < STEADY {
                    self.click(pointer, playtest);
                }
            }
            (Touch::Press(_) | Touch::Wheel(_), ..) => match touch {
                _ if self.has_panel_at(at) => {}
                Touch::Wheel(notches) if self.has_a_bar() => {
                    let camera = self.free_camera.get_or_insert_with(|| FreeCamera::new(stage.view));
                    camera.zoom(notches, stage.screen.inverse_transform_point(pointer));
                }
                Touch::Wheel(_) => {}
                Touch::Press(Key::MOUSE_MIDDLE) if self.free_camera.is_some() => {
                    self.pointing.panning = Some((pointer, STEADY))
                }
                _ if self.shown.path_editor => self.path_editor.touch(touch, stage.in_world(pointer), &stage),
                _ if is_left && self.shown.timeline && self.tracks.take_handle(at, &stage, playtest) => {}
                _ if is_left && self.free_camera.is_some() => self.pointing.panning = Some((pointer, 0.0)),
                _ if is_left && self.shown.inspector => self.click(pointer, playtest),
                _ => {}
            },
            _ if self.shown.path_editor => self.path_editor.touch(touch, stage.in_world(pointer), &stage),
            _ => {}
        }
    }

    fn click(&mut self, pointer: DVec2, playtest: &mut Playtest) {
        if self.shown.inspector {
            inspector::pick(
                playtest,
                self.stage.screen.inverse_transform_point(pointer),
                self.stage.in_world(pointer),
            );
        }
        if self.free_camera.is_some() {
            let (place, clipboard) = (self.place_at(pointer), &mut self.pointing.clipboard);
            *clipboard = clipboard.take().or_else(|| arboard::Clipboard::new().ok());
            let is_copied = clipboard.as_mut().is_some_and(|clipboard| clipboard.set_text(&place).is_ok());
            playtest.notices.notify(if is_copied {
                format!("copied {place}")
            } else {
                format!("there is no clipboard for {place}")
            });
        }
    }
}
