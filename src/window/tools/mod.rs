//! The author's tools, beside the game. Each is hidden until its key calls it.

mod console;
mod draft;
mod editor;
mod free_camera;
mod hands;
mod inspector;
mod key_list;
mod messages;
mod overlays;
mod panels;
mod path_editor;
mod playtest_view;
mod pointing;
mod profile;
mod stage;
mod takes;
mod timeline;
mod tracks;

use std::rc::Rc;
use std::time::Instant;

use egui::{CursorIcon, Pos2, RawInput, Rect};

pub use playtest_view::PlaytestView;
pub use pointing::Touch;
pub use stage::Stage;

use super::theme;
use crate::content::Key;
use crate::motion::Transform;
use crate::paint::letterbox;
use crate::playtest::{Command, Playtest};
use crate::space::Bounds;
use crate::window::gpu::{Gpu, Surroundings};
use crate::world::picture::Picture;

#[derive(Default)]
struct Shown {
    key_list: bool,
    timeline: bool,
    inspector: bool,
    paths: bool,
    walls: bool,
    path_editor: bool,
    profile: bool,
    console: bool,
}

impl Shown {
    fn has_a_side(&self) -> bool {
        self.key_list || self.inspector || self.path_editor || self.profile || self.console
    }
}

pub struct Tools {
    /// What egui has yet to hear.
    pub input: RawInput,
    /// These two are as of the last frame.
    pub stage: Stage,
    pub cursor: CursorIcon,
    egui: egui::Context,
    opened: Instant,
    shown: Shown,
    scrubber: timeline::Scrubber,
    tracks: tracks::Tracks,
    path_editor: path_editor::PathEditor,
    console: console::Console,
    free_camera: Option<free_camera::FreeCamera>,
    pointing: pointing::Pointing,
}

impl Tools {
    pub fn new() -> Tools {
        let (input, stage, cursor, shown, scrubber, tracks, path_editor, console, pointing) =
            Default::default();
        let (egui, opened) = (theme::context(), Instant::now());
        Tools {
            input,
            stage,
            cursor,
            egui,
            opened,
            shown,
            scrubber,
            tracks,
            path_editor,
            console,
            free_camera: None,
            pointing,
        }
    }

    /// Acts on a key if it is one of the tools' own, and says whether it was.
    pub fn shortcut(
        &mut self,
        key: Key,
        letter: Option<egui::Key>,
        repeat: bool,
        playtest: &mut Playtest,
    ) -> bool {
        let (stepping, held) =
            (self.shown.timeline && !self.egui.egui_wants_keyboard_input(), self.input.modifiers);
        if let Some(letter @ (egui::Key::Z | egui::Key::Y)) =
            letter.filter(|_| held.command && stepping && !self.shown.path_editor)
        {
            return self.tracks.dragging.go_back(held.shift || letter == egui::Key::Y, playtest);
        }
        match key.name() {
            "comma" if stepping => playtest.ask(Command::Step(-1)),
            "period" if stepping => playtest.ask(Command::Step(1)),
            name if repeat => return key_list::is_reserved(name),
            "f1" => self.shown.key_list ^= true,
            "f2" => {
                self.shown.timeline ^= true;
                playtest.tracks.is_wanted = self.shown.timeline;
            }
            "f3" => {
                self.shown.inspector ^= true;
                playtest.selection.select(&playtest.history, None);
            }
            "f4" => self.shown.paths ^= true,
            "f5" => playtest.ask(Command::Replay),
            "f6" => playtest.ask(Command::Restart),
            "f7" => self.shown.walls ^= true,
            "f8" => {
                self.shown.path_editor ^= true;
                self.path_editor.close(playtest);
                self.path_editor.refresh(playtest);
            }
            "f9" => {
                self.shown.profile ^= true;
                playtest.history.run_mut().game.set_profiling(self.shown.profile);
            }
            "f10" => timeline::pause_or_play(playtest),
            _ => return false,
        }
        // The tools that have no key go with the last of those that have one.
        let Shown { key_list, timeline, inspector, path_editor, profile, .. } = self.shown;
        if !(key_list || timeline || inspector || path_editor || profile) {
            (self.shown.console, self.free_camera) = (false, None);
        }
        true
    }

    pub fn wants_keys(&self) -> bool {
        self.shown.path_editor || (self.shown.console && self.egui.text_edit_focused())
    }

    fn has_a_bar(&self) -> bool {
        self.shown.timeline || self.shown.has_a_side()
    }

    fn is_scrubbing(&self) -> bool {
        self.scrubber.is_dragging() || self.tracks.is_scrubbing()
    }

    /// The pictures of the last two ticks as the tools have them seen, and how far between them this moment is.
    pub fn pictures(&mut self, playtest: &mut Playtest) -> (Rc<Picture>, Rc<Picture>, f64) {
        let (usual, is_scrubbing) = (playtest.pictures(), self.is_scrubbing());
        let free = self.free_camera.as_mut().filter(|_| !is_scrubbing).map(|camera| camera.picture(playtest));
        free.map_or(usual, |picture| (picture.clone(), picture, 1.0))
    }

    /// Runs the tools for a frame. `view` is the world as it lies on the game's screen.
    pub fn show(
        &mut self,
        playtest: &mut Playtest,
        view: Transform,
        density: f64,
        gpu: &mut Gpu,
    ) -> Surroundings {
        (self.stage.view, self.stage.density) = (view, density);
        let (mut input, density, mut room) = (self.input.take(), density as f32, Bounds::default());
        input.screen_rect = Some(Rect::from_min_max(Pos2::ZERO, self.stage.point(gpu.size().as_dvec2())));
        input.time = Some(self.opened.elapsed().as_secs_f64());
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(density);
        let output = self.egui.clone().run_ui(input, |ui| {
            self.stage.room = self.dock(ui, playtest);
            room = Bounds::around(
                [self.stage.room.min, self.stage.room.max].map(|at| self.stage.pixel(at).round()),
            );
            self.stage.screen = letterbox(playtest.game().world().size, room);
            self.tracks.dragging.follow(ui.ctx(), playtest);
            self.draw_on_the_game(ui, playtest);
        });
        self.cursor = output.platform_output.cursor_icon;
        Surroundings::of_egui(room, &self.egui, output, gpu)
    }
}
