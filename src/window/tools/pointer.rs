//! Handling the pointer over the game's picture while a tool has captured it.

use egui::{Order, Pos2};
use glam::DVec2;

use super::free_camera::FreeCamera;
use super::{Tools, inspector};
use crate::content::Key;
use crate::playtest::Playtest;

/// How many pixels the pointer may move during a press that still counts as a click.
const CLICK_TOLERANCE: f64 = 4.0;

#[derive(Clone, Copy, PartialEq)]
pub enum PointerEvent {
    Press(Key),
    Move,
    Release,
    /// The number of notches scrolled up.
    Wheel(f64),
}

#[derive(Default)]
pub struct PointerState {
    /// While the free camera is dragged: the pointer's last position, and the distance that it has moved.
    panning: Option<(DVec2, f64)>,
    /// On some systems, copied text lasts only as long as the `Clipboard` does.
    clipboard: Option<arboard::Clipboard>,
}

impl Tools {
    pub fn wants_pointer(&self, at: Pos2, playtest: &Playtest) -> bool {
        let is_on_a_handle =
            || self.shown.timeline && self.tracks.handle_at(at, &self.viewport, playtest).is_some();
        self.shown.path_editor
            || self.shown.inspector
            || self.free_camera.is_some()
            || self.has_panel_at(at)
            || is_on_a_handle()
    }

    fn has_panel_at(&self, at: Pos2) -> bool {
        (self.has_status_bar() && !self.viewport.game_area.contains(at))
            || egui::Popup::is_any_open(&self.egui)
            || self
                .egui
                .layer_id_at(at)
                .is_some_and(|it| it.order == Order::Middle || it.order == Order::Foreground)
    }

    /// The world position at a pixel of the window, as a script would write it.
    pub(super) fn coordinates_at(&self, pixel: DVec2) -> String {
        let pos = self.viewport.pixel_to_world(pixel).round() + 0.0;
        format!("{{ {}, {} }}", pos.x, pos.y)
    }

    /// `pointer` is in the window's pixels.
    pub fn pointer_event(&mut self, event: PointerEvent, pointer: DVec2, playtest: &mut Playtest) {
        let viewport = self.viewport;
        let at = self.viewport.pixel_to_point(pointer);
        let is_left = event == PointerEvent::Press(Key::MOUSE_LEFT);
        match (event, self.pointer_state.panning, &mut self.free_camera) {
            (PointerEvent::Move, Some((last, distance)), Some(camera)) => {
                camera.pan(viewport.screen.inverse_transform_vector(pointer - last));
                self.pointer_state.panning = Some((pointer, distance + pointer.distance(last)));
            }
            (PointerEvent::Release, Some((_, distance)), _) => {
                self.pointer_state.panning = None;
                if distance < CLICK_TOLERANCE {
                    self.click(pointer, playtest);
                }
            }
            (PointerEvent::Press(_) | PointerEvent::Wheel(_), ..) => match event {
                _ if self.has_panel_at(at) => {}
                PointerEvent::Wheel(notches) if self.has_status_bar() => {
                    let camera = self.free_camera.get_or_insert_with(|| FreeCamera::new(viewport.view));
                    camera.zoom(notches, viewport.screen.inverse_transform_point(pointer));
                }
                PointerEvent::Wheel(_) => {}
                PointerEvent::Press(Key::MOUSE_MIDDLE) if self.free_camera.is_some() => {
                    self.pointer_state.panning = Some((pointer, CLICK_TOLERANCE))
                }
                _ if self.shown.path_editor => {
                    self.path_editor.pointer_event(event, viewport.pixel_to_world(pointer), &viewport)
                }
                _ if is_left && self.shown.timeline && self.tracks.grab_handle(at, &viewport, playtest) => {}
                _ if is_left && self.free_camera.is_some() => {
                    self.pointer_state.panning = Some((pointer, 0.0))
                }
                _ if is_left && self.shown.inspector => self.click(pointer, playtest),
                _ => {}
            },
            _ if self.shown.path_editor => {
                self.path_editor.pointer_event(event, viewport.pixel_to_world(pointer), &viewport)
            }
            _ => {}
        }
    }

    fn click(&mut self, pointer: DVec2, playtest: &mut Playtest) {
        if self.shown.inspector {
            inspector::pick(
                playtest,
                self.viewport.screen.inverse_transform_point(pointer),
                self.viewport.pixel_to_world(pointer),
            );
        }
        if self.free_camera.is_some() {
            let coordinates = self.coordinates_at(pointer);
            let clipboard = &mut self.pointer_state.clipboard;
            *clipboard = clipboard.take().or_else(|| arboard::Clipboard::new().ok());
            let is_copied =
                clipboard.as_mut().is_some_and(|clipboard| clipboard.set_text(&coordinates).is_ok());
            playtest.notices.notify(if is_copied {
                format!("copied {coordinates}")
            } else {
                format!("there is no clipboard for {coordinates}")
            });
        }
    }
}
