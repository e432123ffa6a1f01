//! The author's tools, beside the game. Each tool is hidden until its key is pressed.

mod console;
mod editable_path;
mod editor;
mod free_camera;
mod input_router;
mod inspector;
mod key_list;
mod marks;
mod messages;
mod overlays;
mod panels;
mod path_editor;
mod playtest_view;
mod pointer;
mod profile;
mod stop;
mod takes;
mod timeline;
mod tracks;
mod viewport;

use std::rc::Rc;
use std::time::Instant;

use egui::{CursorIcon, Pos2, RawInput, Rect};

pub use playtest_view::PlaytestView;
pub use pointer::PointerEvent;
pub use viewport::Viewport;

use super::theme;
use crate::content::Key;
use crate::motion::Transform;
use crate::paint::letterbox;
use crate::playtest::{Command, Playtest};
use crate::space::Bounds;
use crate::window::gpu::{Gpu, UiFrame};
use crate::world::picture::Picture;

#[derive(Default)]
struct VisibleTools {
    key_list: bool,
    timeline: bool,
    inspector: bool,
    paths: bool,
    walls: bool,
    path_editor: bool,
    profile: bool,
    console: bool,
}

impl VisibleTools {
    fn has_side_panel(&self) -> bool {
        self.key_list || self.inspector || self.path_editor || self.profile || self.console
    }
}

pub struct Tools {
    /// The input for egui's next frame.
    pub input: RawInput,
    /// `viewport` and `cursor` are from the last frame.
    pub viewport: Viewport,
    pub cursor: CursorIcon,
    egui: egui::Context,
    opened: Instant,
    shown: VisibleTools,
    scrubber: timeline::Scrubber,
    tracks: tracks::TracksPanel,
    path_editor: path_editor::PathEditor,
    console: console::Console,
    free_camera: Option<free_camera::FreeCamera>,
    pointer_state: pointer::PointerState,
}

impl Tools {
    pub fn new() -> Tools {
        Tools {
            input: RawInput::default(),
            viewport: Viewport::default(),
            cursor: CursorIcon::default(),
            egui: theme::context(),
            opened: Instant::now(),
            shown: VisibleTools::default(),
            scrubber: Default::default(),
            tracks: Default::default(),
            path_editor: Default::default(),
            console: Default::default(),
            free_camera: None,
            pointer_state: Default::default(),
        }
    }

    /// Handles a key if it is one of the tools' shortcuts, and returns whether it is.
    pub fn shortcut(
        &mut self,
        key: Key,
        letter: Option<egui::Key>,
        repeat: bool,
        playtest: &mut Playtest,
    ) -> bool {
        let timeline_has_keys = self.shown.timeline && !self.egui.egui_wants_keyboard_input();
        let modifiers = self.input.modifiers;
        if let Some(letter @ (egui::Key::Z | egui::Key::Y)) =
            letter.filter(|_| modifiers.command && timeline_has_keys && !self.shown.path_editor)
        {
            return self.tracks.dragging.undo_or_redo(modifiers.shift || letter == egui::Key::Y, playtest);
        }
        match key.name() {
            "comma" if timeline_has_keys => playtest.execute_or_notify(Command::Step(-1)),
            "period" if timeline_has_keys => playtest.execute_or_notify(Command::Step(1)),
            name if repeat => return key_list::is_reserved(name),
            "f1" => self.shown.key_list ^= true,
            "f2" => {
                self.shown.timeline ^= true;
                playtest.tracks.is_shown = self.shown.timeline;
            }
            "f3" => {
                self.shown.inspector ^= true;
                playtest.selection.select(&playtest.history, None);
            }
            "f4" => self.shown.paths ^= true,
            "f5" => playtest.execute_or_notify(Command::Replay),
            "f6" => playtest.execute_or_notify(Command::Restart),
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
        // The tools that have no key close with the last panel that has a key.
        let VisibleTools { key_list, timeline, inspector, path_editor, profile, .. } = self.shown;
        if !(key_list || timeline || inspector || path_editor || profile) {
            self.shown.console = false;
            self.free_camera = None;
        }
        true
    }

    pub fn wants_keys(&self) -> bool {
        self.shown.path_editor || (self.shown.console && self.egui.text_edit_focused())
    }

    fn has_status_bar(&self) -> bool {
        self.shown.timeline || self.shown.has_side_panel()
    }

    fn is_scrubbing(&self) -> bool {
        self.scrubber.is_dragging() || self.tracks.is_scrubbing()
    }

    /// The pictures of the last two ticks, through the free camera if that is on, and the fraction by which
    /// to interpolate between them.
    pub fn pictures(&mut self, playtest: &mut Playtest) -> (Rc<Picture>, Rc<Picture>, f64) {
        let game_pictures = playtest.pictures();
        let is_scrubbing = self.is_scrubbing();
        let free = self.free_camera.as_mut().filter(|_| !is_scrubbing).map(|camera| camera.picture(playtest));
        free.map_or(game_pictures, |picture| (picture.clone(), picture, 1.0))
    }

    /// Runs the tools for a frame. `view` transforms the world to the game's screen.
    pub fn show(
        &mut self,
        playtest: &mut Playtest,
        view: Transform,
        pixels_per_point: f64,
        gpu: &mut Gpu,
    ) -> UiFrame {
        self.viewport.view = view;
        self.viewport.pixels_per_point = pixels_per_point;
        let mut input = self.input.take();
        let pixels_per_point = pixels_per_point as f32;
        let mut game_area = Bounds::default();
        input.screen_rect =
            Some(Rect::from_min_max(Pos2::ZERO, self.viewport.pixel_to_point(gpu.size().as_dvec2())));
        input.time = Some(self.opened.elapsed().as_secs_f64());
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
            Some(pixels_per_point);
        let output = self.egui.clone().run_ui(input, |ui| {
            self.viewport.game_area = self.dock(ui, playtest);
            game_area = Bounds::around(
                [self.viewport.game_area.min, self.viewport.game_area.max]
                    .map(|at| self.viewport.point_to_pixel(at).round()),
            );
            self.viewport.screen = letterbox(playtest.game().world().size, game_area);
            self.tracks.dragging.update(ui.ctx(), playtest);
            self.draw_on_the_game(ui, playtest);
        });
        self.cursor = output.platform_output.cursor_icon;
        UiFrame::from_egui(game_area, &self.egui, output, gpu)
    }
}
