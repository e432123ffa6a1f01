//! Editing `assets/paths/NAME.json` over the running game.
//! The game uses each change at once, and saving writes the file.

use std::collections::{BTreeMap, BTreeSet};

use egui::{Align2, Button, Color32, ComboBox, FontId, Modifiers, Painter, RichText, TextEdit, Ui, vec2};
use glam::DVec2;

use super::editable_path::EditablePath;
use super::{PointerEvent, Viewport, overlays, theme};
use crate::content::{File, Key, PathFile, Source};
use crate::playtest::Playtest;
use crate::system::{Folder, write_atomically};

/// The distance from the pointer, in points, within which a handle or the line is hit.
const HIT_RADIUS: f64 = 9.0;
const GRIDS: [f64; 5] = [1.0, 4.0, 8.0, 16.0, 32.0];

struct Document {
    edited: EditablePath,
    /// What is on disk, if anything is.
    saved: Option<PathFile>,
}

#[derive(Default)]
pub struct PathEditor {
    /// By the names that `path.load` takes. Unsaved work stays here while another path is open.
    documents: BTreeMap<String, Document>,
    open: String,
    new_name: String,
    /// An index into `GRIDS`.
    grid: usize,
    /// While the selected point is dragged: where the pointer and the point were when the drag began.
    drag_start: Option<(DVec2, DVec2)>,
    /// The paths for which the game has been given the editor's version.
    overridden: BTreeSet<String>,
    error: Option<String>,
}

fn paths_folder(folder: &Folder) -> String {
    format!("{}paths/", folder.layout.assets())
}

impl Document {
    fn is_saved(&self) -> bool {
        self.saved.as_ref() == Some(&self.edited.file)
    }
}

impl PathEditor {
    /// Reads the game's paths again, except paths with unsaved work.
    pub fn refresh(&mut self, playtest: &Playtest) {
        let folder = playtest.folder();
        let prefix = paths_folder(playtest.folder());
        self.error = None;
        self.drag_start = None;
        for file in folder.list(&prefix) {
            let Some(name) = file.strip_prefix(&prefix).and_then(|name| name.strip_suffix(".json")) else {
                continue;
            };
            let File::Text(text) = folder.read(&file) else { continue };
            match (PathFile::parse(&file, &text), self.documents.get(name)) {
                (Err(problem), _) => self.error = Some(problem.headline()),
                (Ok(read), Some(known)) if !known.is_saved() || known.edited.file.text() == read.text() => {}
                (Ok(read), _) => {
                    self.documents.insert(
                        name.to_owned(),
                        Document { edited: EditablePath::of(read.clone()), saved: Some(read) },
                    );
                }
            }
        }
        let loaded = playtest.game().loaded_paths().into_iter();
        let loaded: Vec<_> = loaded.map(|(name, _)| name.trim_end_matches(".json").to_owned()).collect();
        let has_unsaved_work = self.documents.get(&self.open).is_some_and(|open| !open.is_saved());
        if !has_unsaved_work && !loaded.contains(&self.open) {
            let known = loaded.iter().chain([&self.open]).find(|name| self.documents.contains_key(*name));
            self.open = known.or(self.documents.keys().next()).cloned().unwrap_or_default();
        }
    }

    /// `pos` is in world space.
    pub fn pointer_event(&mut self, event: PointerEvent, pos: DVec2, viewport: &Viewport) {
        let Some(Document { edited, .. }) = self.documents.get_mut(&self.open) else { return };
        let radius = HIT_RADIUS * viewport.world_units_per_point();
        let grid = GRIDS[self.grid];
        // Adding zero keeps "-0" out of the file.
        let snapped = |pos: DVec2| (pos / grid).round() * grid + 0.0;
        match (event, edited.selected, self.drag_start) {
            (PointerEvent::Press(Key::MOUSE_LEFT), ..) => {
                let index = edited.point_at(pos, radius).unwrap_or_else(|| {
                    let new_index = edited.insertion_index(pos, radius);
                    edited.file.points.insert(new_index, snapped(pos));
                    new_index
                });
                edited.selected = Some(index);
                self.drag_start = Some((pos, edited.file.points[index]));
            }
            (PointerEvent::Press(Key::MOUSE_RIGHT), ..) => {
                edited.selected = edited.point_at(pos, radius);
                edited.delete_selected();
            }
            (PointerEvent::Move, Some(index), Some((pointer_start, point_start))) if pos != pointer_start => {
                edited.file.points[index] = snapped(point_start + pos - pointer_start);
            }
            (PointerEvent::Release, ..) => self.drag_start = None,
            _ => {}
        }
        if self.drag_start.is_none() {
            edited.commit();
        }
    }

    pub fn show(&mut self, ui: &mut Ui, playtest: &mut Playtest) {
        theme::heading(ui, "Path editor", "F8");
        self.chooser(ui, playtest.folder());
        self.controls(ui, playtest);
        if let Some(error) = &self.error {
            ui.colored_label(theme::RED, error);
        }
        let open = self
            .documents
            .get(&self.open)
            .filter(|open| !open.is_saved() || self.overridden.contains(&self.open));
        if let Some(Document { edited, .. }) =
            open.filter(|open| open.edited.file.path().is_ok() && !playtest.is_replaying())
        {
            playtest.disk.override_text(
                &format!("{}{}.json", paths_folder(playtest.folder()), self.open),
                &edited.file.text(),
            );
            self.overridden.insert(self.open.clone());
        }
    }

    /// Makes the game use the paths on disk again.
    pub fn close(&mut self, playtest: &mut Playtest) {
        for name in std::mem::take(&mut self.overridden) {
            let file = format!("{}{name}.json", paths_folder(playtest.folder()));
            if let File::Text(text) = playtest.folder().read(&file) {
                playtest.disk.override_text(&file, &text);
            }
        }
    }

    pub fn draw(&self, painter: &Painter, viewport: &Viewport) {
        let Some(Document { edited, .. }) = self.documents.get(&self.open) else { return };
        if let Ok(path) = edited.file.path() {
            overlays::outlined_line(painter, viewport.polyline(&path.outline()), 2.0, theme::GREEN);
        }
        for (index, point) in edited.file.points.iter().enumerate() {
            let at = viewport.world_to_point(*point);
            let fill = if edited.selected == Some(index) { theme::GOLD } else { theme::TEXT };
            painter.circle(at, 8.0, fill, (1.5, Color32::BLACK));
            painter.text(at, Align2::CENTER_CENTER, index + 1, FontId::proportional(10.0), Color32::BLACK);
        }
    }

    fn chooser(&mut self, ui: &mut Ui, folder: &Folder) {
        if !self.documents.is_empty() {
            ComboBox::from_id_salt("path").width(ui.available_width()).selected_text(&self.open).show_ui(
                ui,
                |ui| {
                    for (name, document) in &self.documents {
                        let unsaved = if document.is_saved() { "" } else { " (not saved)" };
                        ui.selectable_value(&mut self.open, name.clone(), format!("{name}{unsaved}"));
                    }
                },
            );
        }
        ui.horizontal(|ui| {
            let field = ui.add(
                TextEdit::singleline(&mut self.new_name).hint_text("name of a new path").desired_width(170.0),
            );
            let entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
            if ui.button("New").clicked() || entered {
                self.error = self.create(folder).err();
            }
        });
    }

    fn create(&mut self, folder: &Folder) -> Result<(), String> {
        let name = self.new_name.trim().to_owned();
        if name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter)) {
            return Err("Name it with letters, digits, _ and -.".to_owned());
        }
        if self.documents.contains_key(&name)
            || folder.read(&format!("{}{name}.json", paths_folder(folder))) != File::Missing
        {
            return Err(format!("There is a path \"{name}\" already."));
        }
        self.documents.insert(name.clone(), Document { edited: EditablePath::default(), saved: None });
        self.open = name;
        self.new_name = String::new();
        Ok(())
    }

    fn controls(&mut self, ui: &mut Ui, playtest: &mut Playtest) {
        let Some(document) = self.documents.get_mut(&self.open) else { return };
        let is_saved = document.is_saved();
        let edited = &mut document.edited;
        ui.horizontal(|ui| {
            ui.selectable_value(&mut edited.file.curve, false, "Line");
            ui.selectable_value(&mut edited.file.curve, true, "Curve");
            ui.checkbox(&mut edited.file.closed, "Closed");
        });
        ui.horizontal(|ui| {
            ui.weak("Snap to");
            ui.spacing_mut().item_spacing.x = 1.0;
            for (index, grid) in GRIDS.iter().enumerate() {
                ui.selectable_value(&mut self.grid, index, grid.to_string());
            }
        });

        let typing = ui.ctx().text_edit_focused();
        let pressed =
            |ui: &Ui, modifiers, key| !typing && ui.input_mut(|input| input.consume_key(modifiers, key));
        let command = |ui: &mut Ui, name: &str, possible: bool, modifiers, key| {
            ui.add_enabled(possible, Button::new(name).min_size(vec2(72.0, 0.0))).clicked()
                | pressed(ui, modifiers, key)
        };
        let redo = pressed(ui, Modifiers::COMMAND | Modifiers::SHIFT, egui::Key::Z);
        let save = ui.horizontal(|ui| {
            if command(ui, "Undo", edited.can_undo(), Modifiers::COMMAND, egui::Key::Z) {
                edited.undo();
            }
            if command(ui, "Redo", edited.can_redo(), Modifiers::COMMAND, egui::Key::Y) || redo {
                edited.redo();
            }
            command(ui, if is_saved { "Saved" } else { "Save" }, !is_saved, Modifiers::COMMAND, egui::Key::S)
        });
        if pressed(ui, Modifiers::NONE, egui::Key::Delete)
            || pressed(ui, Modifiers::NONE, egui::Key::Backspace)
        {
            edited.delete_selected();
        }
        if self.drag_start.is_none() {
            edited.commit();
        }

        let point =
            edited.selected.map_or(String::new(), |index| format!("  {:.0}", edited.file.points[index]));
        ui.label(RichText::new(format!("path.load \"{}\"{point}", self.open)).monospace().color(theme::BLUE));
        let hint = "Click adds a point; on the line it inserts one. Drag moves it, and right-click deletes it. Ctrl+S saves.";
        ui.label(RichText::new(hint).small().weak());
        if save.inner {
            let written = write(document, playtest.folder(), &self.open);
            self.error = written.map(|file| playtest.notices.notify(format!("saved {file}"))).err();
            self.overridden.remove(&self.open);
        }
    }
}

fn write(document: &mut Document, folder: &Folder, name: &str) -> Result<String, String> {
    let file = &document.edited.file;
    let name = format!("{}{name}.json", paths_folder(folder));
    file.path().map_err(|error| format!("Not saved: this path {error}."))?;
    let written = write_atomically(&folder.root.join(&name), file.text().as_bytes());
    written.map_err(|error| format!("Cannot write {name}: {error}."))?;
    document.saved = Some(file.clone());
    Ok(name)
}
