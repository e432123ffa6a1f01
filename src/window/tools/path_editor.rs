//! Editing `assets/paths/NAME.json` over the running game. The game follows each change, and saving writes the file.

use std::collections::{BTreeMap, BTreeSet};

use egui::{Align2, Button, Color32, ComboBox, FontId, Modifiers, Painter, RichText, TextEdit, Ui, vec2};
use glam::DVec2;

use super::draft::Draft;
use super::{Stage, Touch, overlays, theme};
use crate::content::{File, Key, PathFile, Source};
use crate::playtest::Playtest;
use crate::system::{Folder, write_atomically};

/// Points from the pointer within which a handle or the line is hit.
const REACH: f64 = 9.0;
const GRIDS: [f64; 5] = [1.0, 4.0, 8.0, 16.0, 32.0];

struct Document {
    draft: Draft,
    /// What is on disk, if anything is.
    saved: Option<PathFile>,
}

#[derive(Default)]
pub struct PathEditor {
    /// By the names that `path.load` takes. Unsaved work stays here while another path is open.
    documents: BTreeMap<String, Document>,
    open: String,
    new_name: String,
    /// A place in `GRIDS`.
    grid: usize,
    /// While the selected point is held: where the pointer took hold, and where the point then was.
    grip: Option<(DVec2, DVec2)>,
    /// Those that the game has been given as they are here.
    tried: BTreeSet<String>,
    complaint: Option<String>,
}

fn paths_folder(folder: &Folder) -> String {
    format!("{}paths/", folder.layout.assets())
}

impl Document {
    fn is_saved(&self) -> bool {
        self.saved.as_ref() == Some(&self.draft.file)
    }
}

impl PathEditor {
    /// Reads the game's paths again, except those with unsaved work.
    pub fn refresh(&mut self, playtest: &Playtest) {
        let (folder, prefix) = (playtest.folder(), paths_folder(playtest.folder()));
        (self.complaint, self.grip) = (None, None);
        for file in folder.list(&prefix) {
            let Some(name) = file.strip_prefix(&prefix).and_then(|name| name.strip_suffix(".json")) else {
                continue;
            };
            let File::Text(text) = folder.read(&file) else { continue };
            match (PathFile::parse(&file, &text), self.documents.get(name)) {
                (Err(problem), _) => self.complaint = Some(problem.headline()),
                (Ok(read), Some(known)) if !known.is_saved() || known.draft.file.text() == read.text() => {}
                (Ok(read), _) => {
                    self.documents.insert(
                        name.to_owned(),
                        Document { draft: Draft::of(read.clone()), saved: Some(read) },
                    );
                }
            }
        }
        let loaded = playtest.game().loaded_paths().into_iter();
        let loaded: Vec<_> = loaded.map(|(name, _)| name.trim_end_matches(".json").to_owned()).collect();
        let is_at_work = self.documents.get(&self.open).is_some_and(|open| !open.is_saved());
        if !is_at_work && !loaded.contains(&self.open) {
            let known = loaded.iter().chain([&self.open]).find(|name| self.documents.contains_key(*name));
            self.open = known.or(self.documents.keys().next()).cloned().unwrap_or_default();
        }
    }

    /// `place` is in the world.
    pub fn touch(&mut self, touch: Touch, place: DVec2, stage: &Stage) {
        let Some(Document { draft, .. }) = self.documents.get_mut(&self.open) else { return };
        let (reach, grid) = (REACH * stage.grain(), GRIDS[self.grid]);
        // Adding zero keeps "-0" out of the file.
        let snapped = |place: DVec2| (place / grid).round() * grid + 0.0;
        match (touch, draft.selected, self.grip) {
            (Touch::Press(Key::MOUSE_LEFT), ..) => {
                let index = draft.point_at(place, reach).unwrap_or_else(|| {
                    let slot = draft.slot_for(place, reach);
                    draft.file.points.insert(slot, snapped(place));
                    slot
                });
                (draft.selected, self.grip) = (Some(index), Some((place, draft.file.points[index])));
            }
            (Touch::Press(Key::MOUSE_RIGHT), ..) => {
                draft.selected = draft.point_at(place, reach);
                draft.delete_selected();
            }
            (Touch::Move, Some(index), Some((taken, was))) if place != taken => {
                draft.file.points[index] = snapped(was + place - taken);
            }
            (Touch::Release, ..) => self.grip = None,
            _ => {}
        }
        if self.grip.is_none() {
            draft.commit();
        }
    }

    pub fn show(&mut self, ui: &mut Ui, playtest: &mut Playtest) {
        theme::heading(ui, "Path editor", "F8");
        self.chooser(ui, playtest.folder());
        self.controls(ui, playtest);
        if let Some(complaint) = &self.complaint {
            ui.colored_label(theme::RED, complaint);
        }
        let open =
            self.documents.get(&self.open).filter(|open| !open.is_saved() || self.tried.contains(&self.open));
        if let Some(Document { draft, .. }) =
            open.filter(|open| open.draft.file.path().is_ok() && !playtest.is_replaying())
        {
            playtest.disk.try_out(
                &format!("{}{}.json", paths_folder(playtest.folder()), self.open),
                &draft.file.text(),
            );
            self.tried.insert(self.open.clone());
        }
    }

    /// Gives the game back the paths that are on disk.
    pub fn close(&mut self, playtest: &mut Playtest) {
        for name in std::mem::take(&mut self.tried) {
            let file = format!("{}{name}.json", paths_folder(playtest.folder()));
            if let File::Text(text) = playtest.folder().read(&file) {
                playtest.disk.try_out(&file, &text);
            }
        }
    }

    pub fn draw(&self, painter: &Painter, stage: &Stage) {
        let Some(Document { draft, .. }) = self.documents.get(&self.open) else { return };
        if let Ok(path) = draft.file.path() {
            overlays::trace(painter, stage.line(&path.outline()), 2.0, theme::GREEN);
        }
        for (index, point) in draft.file.points.iter().enumerate() {
            let (at, fill) = (
                stage.of_world(*point),
                if draft.selected == Some(index) { theme::GOLD } else { theme::TEXT },
            );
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
                self.complaint = self.create(folder).err();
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
        self.documents.insert(name.clone(), Document { draft: Draft::default(), saved: None });
        (self.open, self.new_name) = (name, String::new());
        Ok(())
    }

    fn controls(&mut self, ui: &mut Ui, playtest: &mut Playtest) {
        let Some(document) = self.documents.get_mut(&self.open) else { return };
        let (is_saved, draft) = (document.is_saved(), &mut document.draft);
        ui.horizontal(|ui| {
            ui.selectable_value(&mut draft.file.curve, false, "Line");
            ui.selectable_value(&mut draft.file.curve, true, "Curve");
            ui.checkbox(&mut draft.file.closed, "Closed");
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
            if command(ui, "Undo", draft.can_undo(), Modifiers::COMMAND, egui::Key::Z) {
                draft.undo();
            }
            if command(ui, "Redo", draft.can_redo(), Modifiers::COMMAND, egui::Key::Y) || redo {
                draft.redo();
            }
            command(ui, if is_saved { "Saved" } else { "Save" }, !is_saved, Modifiers::COMMAND, egui::Key::S)
        });
        if pressed(ui, Modifiers::NONE, egui::Key::Delete)
            || pressed(ui, Modifiers::NONE, egui::Key::Backspace)
        {
            draft.delete_selected();
        }
        if self.grip.is_none() {
            draft.commit();
        }

        let point =
            draft.selected.map_or(String::new(), |index| format!("  {:.0}", draft.file.points[index]));
        ui.label(RichText::new(format!("path.load \"{}\"{point}", self.open)).monospace().color(theme::BLUE));
        let hint = "Click adds a point; on the line it inserts one. Drag moves it, and right-click deletes it. Ctrl+S saves.";
        ui.label(RichText::new(hint).small().weak());
        if save.inner {
            let written = write(document, playtest.folder(), &self.open);
            self.complaint = written.map(|file| playtest.notices.notify(format!("saved {file}"))).err();
            self.tried.remove(&self.open);
        }
    }
}

fn write(document: &mut Document, folder: &Folder, name: &str) -> Result<String, String> {
    let (file, name) = (&document.draft.file, format!("{}{name}.json", paths_folder(folder)));
    file.path().map_err(|error| format!("Not saved: this path {error}."))?;
    let written = write_atomically(&folder.root.join(&name), file.text().as_bytes());
    written.map_err(|error| format!("Cannot write {name}: {error}."))?;
    document.saved = Some(file.clone());
    Ok(name)
}
