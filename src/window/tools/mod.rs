//! The author's tools, over the game. Each is hidden until its key calls it.

mod draft;
mod inspector;
mod key_list;
mod messages;
mod overlays;
mod path_editor;
mod profile;
mod stage;
mod takes;
mod theme;
mod timeline;

use std::time::Instant;

use egui::epaint::{ClippedPrimitive, Primitive};
use egui::{Order, Pos2, RawInput, Rect};
use glam::DVec2;

pub use stage::Stage;

use super::paint::Gpu;
use crate::content::Key;
use crate::playtest::{Command, Playtest};
use path_editor::PathEditor;
use timeline::Scrubber;

/// What the pointer does in the game's picture, for the tools that work there.
#[derive(Clone, Copy, PartialEq)]
pub enum Touch {
    Press(Key),
    Move,
    Release,
}

#[derive(Default)]
struct Shown {
    key_list: bool,
    timeline: bool,
    inspector: bool,
    paths: bool,
    walls: bool,
    path_editor: bool,
    profile: bool,
}

pub struct Tools {
    /// What egui has yet to hear.
    pub input: RawInput,
    egui: egui::Context,
    opened: Instant,
    shown: Shown,
    scrubber: Scrubber,
    path_editor: PathEditor,
}

impl Tools {
    pub fn new() -> Tools {
        Tools {
            input: RawInput::default(),
            egui: theme::context(),
            opened: Instant::now(),
            shown: Shown::default(),
            scrubber: Scrubber::default(),
            path_editor: PathEditor::default(),
        }
    }

    /// Acts on a key if it is one of the tools' own, and says whether it was.
    pub fn shortcut(&mut self, key: Key, repeat: bool, playtest: &mut Playtest) -> bool {
        let stepping = self.shown.timeline && !self.egui.egui_wants_keyboard_input();
        match key.name() {
            "comma" if stepping => playtest.ask(Command::Step(-1)),
            "period" if stepping => playtest.ask(Command::Step(1)),
            name if repeat => return key_list::is_reserved(name),
            "f1" => self.shown.key_list ^= true,
            "f2" => self.shown.timeline ^= true,
            "f3" => {
                self.shown.inspector ^= true;
                playtest.select(None);
            }
            "f4" => self.shown.paths ^= true,
            "f5" => playtest.ask(Command::Replay),
            "f6" => playtest.ask(Command::Restart),
            "f7" => self.shown.walls ^= true,
            "f8" => {
                self.shown.path_editor ^= true;
                self.path_editor.refresh(playtest);
            }
            "f9" => {
                self.shown.profile ^= true;
                playtest.set_profiling(self.shown.profile);
            }
            "f10" => timeline::pause_or_play(playtest),
            _ => return false,
        }
        true
    }

    pub fn wants_keys(&self) -> bool {
        self.shown.path_editor
    }

    pub fn wants_pointer(&self, at: Pos2) -> bool {
        self.shown.path_editor || self.shown.inspector || self.has_panel_at(at)
    }

    fn has_panel_at(&self, at: Pos2) -> bool {
        egui::Popup::is_any_open(&self.egui)
            || self.egui.layer_id_at(at).is_some_and(|it| it.order != Order::Background)
    }

    /// `pointer` is in the window's pixels.
    pub fn touch(&mut self, touch: Touch, pointer: DVec2, stage: &Stage, playtest: &mut Playtest) {
        if matches!(touch, Touch::Press(_)) && self.has_panel_at(stage.point(pointer)) {
            return;
        }
        if self.shown.path_editor {
            self.path_editor.touch(touch, stage.in_world(pointer), stage);
        } else if self.shown.inspector && touch == Touch::Press(Key::MOUSE_LEFT) {
            inspector::pick(playtest, stage.screen.point_in(pointer), stage.in_world(pointer));
        }
    }

    /// Runs the tools for a frame, and gives their triangles in the window's pixels.
    pub fn show(&mut self, playtest: &mut Playtest, stage: &Stage, gpu: &mut Gpu) -> Vec<ClippedPrimitive> {
        let (mut input, density) = (self.input.take(), stage.density as f32);
        input.screen_rect = Some(Rect::from_min_max(Pos2::ZERO, stage.point(stage.size.as_dvec2())));
        input.time = Some(self.opened.elapsed().as_secs_f64());
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(density);
        let output = self.egui.clone().run_ui(input, |ui| self.panels(ui, playtest, stage));

        output.textures_delta.set.iter().for_each(|(id, pixels)| gpu.upload(*id, pixels));
        let mut batches = self.egui.tessellate(output.shapes, density);
        for batch in &mut batches {
            batch.clip_rect = batch.clip_rect * density;
            if let Primitive::Mesh(mesh) = &mut batch.primitive {
                mesh.vertices.iter_mut().for_each(|vertex| vertex.pos *= density);
            }
        }
        batches
    }

    fn panels(&mut self, ui: &mut egui::Ui, playtest: &mut Playtest, stage: &Stage) {
        let (egui, painter) = (ui.ctx(), ui.painter());
        // Overlays are of the live world, which a stored frame does not show.
        if !self.scrubber.is_dragging() && !playtest.is_replaying() {
            if self.shown.walls {
                overlays::walls(painter, stage, playtest.game().world());
            }
            if self.shown.paths {
                overlays::paths(painter, stage, playtest.game().world());
            }
            overlays::selection(painter, stage, playtest);
        }
        if self.shown.path_editor {
            self.path_editor.show(egui, painter, stage, playtest);
        }
        if self.shown.inspector {
            inspector::show(egui, playtest);
        }
        if self.shown.profile {
            profile::show(egui, playtest);
        }
        if self.shown.timeline {
            self.scrubber.show(egui, playtest);
        } else {
            self.scrubber.let_go(playtest);
        }
        messages::show(egui, playtest, self.shown.timeline);
        if self.shown.key_list {
            key_list::show(egui);
        }
    }
}
