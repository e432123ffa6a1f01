//! The latest cutscene as tracks: a lane for each actor, and a clip for each thing that the actor does.

mod dragging;
mod handles;
mod lanes;

use std::ops::Range;
use std::rc::Rc;

use egui::{Align, Button, Label, Layout, RichText, Ui};

use super::{editor, theme};
use crate::playtest::tracks::{CutsceneTracks, Literals};
use crate::playtest::{Command, Playtest};
use crate::script::Clip;
use dragging::Dragging;

/// A cutscene's tracks, with the data that is computed to show them.
struct TracksLayout {
    tracks: Rc<CutsceneTracks>,
    /// The literals of each clip.
    literals: Vec<Literals>,
    rows: Vec<lanes::Row>,
}

#[derive(Default)]
pub struct TracksPanel {
    layout: Option<Rc<TracksLayout>>,
    /// The index of the selected clip.
    selected: Option<usize>,
    /// The visible range in seconds. `None` shows the whole cutscene.
    zoomed: Option<Range<f64>>,
    /// The tick under the pointer, while the playhead is being dragged.
    scrubbed: Option<u64>,
    pub dragging: Dragging,
}

impl TracksPanel {
    pub fn is_scrubbing(&self) -> bool {
        self.scrubbed.is_some()
    }

    fn update_layout(&mut self, playtest: &Playtest) -> Option<Rc<TracksLayout>> {
        let old = self.layout.take();
        let old = old.as_ref();
        let tracks = playtest.tracks.latest()?;
        if old
            .is_none_or(|old| old.tracks.began.scene != tracks.began.scene || old.tracks.file != tracks.file)
        {
            self.selected = None;
            self.zoomed = None;
        }
        self.selected.take_if(|index| *index >= tracks.clips.len());
        let new = || {
            Rc::new(TracksLayout {
                literals: tracks.literals(),
                rows: lanes::rows(&tracks),
                tracks: tracks.clone(),
            })
        };
        self.layout = Some(old.filter(|old| Rc::ptr_eq(&old.tracks, &tracks)).cloned().unwrap_or_else(new));
        self.layout.clone()
    }

    /// `height` is the maximum height of the lanes.
    pub fn show(&mut self, ui: &mut Ui, playtest: &mut Playtest, height: f32) {
        let Some(layout) = self.update_layout(playtest) else { return };
        self.lanes(ui, &layout, playtest, height);
        ui.horizontal(|ui| {
            self.buttons(ui, &layout, playtest);
            let selected = self.selected.map(|index| &layout.tracks.clips[index]);
            match (selected, &layout.tracks.problem) {
                (_, Some(problem)) => {
                    _ = ui.add(
                        Label::new(
                            RichText::new(format!("It stops at {}", problem.headline())).color(theme::RED),
                        )
                        .truncate(),
                    )
                }
                (Some(clip), _) => show_source(ui, &layout.tracks, clip, playtest),
                (None, _) => {
                    _ = ui.add(
                        Label::new(
                            RichText::new(
                                "Click a clip for its line. Drag its end, or its target in the picture.",
                            )
                            .weak(),
                        )
                        .truncate(),
                    )
                }
            }
        });
    }

    fn select(&mut self, index: usize, tracks: &CutsceneTracks, playtest: &mut Playtest) {
        self.selected = Some(index);
        playtest.execute_or_notify(Command::SeekOrPlay(tracks.tick_at(tracks.clips[index].from)));
    }

    fn buttons(&mut self, ui: &mut Ui, TracksLayout { tracks, .. }: &TracksLayout, playtest: &mut Playtest) {
        let now = playtest.timeline().now;
        let start = |clip: &Clip| tracks.tick_at(clip.from);
        let beats = [
            ("⏴ Beat", tracks.clips.iter().rposition(|it| start(it) < now)),
            ("Beat ⏵", tracks.clips.iter().position(|it| start(it) > now)),
        ];
        for (label, beat) in beats {
            if let Some(index) = beat.filter(|_| ui.button(label).clicked()) {
                self.select(index, tracks, playtest);
            } else if beat.is_none() {
                ui.add_enabled(false, Button::new(label));
            }
        }
        let ends = self
            .selected
            .map(|index| &tracks.clips[index])
            .map(|clip| (start(clip), tracks.tick_at(clip.to())));
        if ui.add_enabled(ends.is_some_and(|(from, to)| from < to), Button::new("Loop clip")).clicked()
            && let Some(index) = self.selected
        {
            playtest.execute_or_notify(Command::LoopClip(index));
        }
        for (label, factor) in [("−", 1.6), ("+", 1.0 / 1.6)] {
            if ui.button(label).on_hover_text("Zoom  ( Ctrl and the wheel )").clicked() {
                self.zoom(tracks, factor, tracks.seconds_at(now));
            }
        }
        self.dragging.buttons(ui, playtest);
    }
}

/// Shows a clip's line of code or, for a choice, its options.
fn show_source(ui: &mut Ui, tracks: &CutsceneTracks, clip: &Clip, playtest: &mut Playtest) {
    let Some(site) = &clip.site else { return };
    editor::link(ui, playtest, site);
    let Some(question) = &clip.question else {
        let script = tracks.files.text(&site.file).unwrap_or_default();
        let line = script.lines().nth(site.line as usize - 1).unwrap_or_default().trim();
        return drop(ui.add(Label::new(RichText::new(line).monospace()).truncate()));
    };
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        for (option, text) in &question.options {
            let text: String = text.chars().take(120 / question.options.len()).collect();
            if ui.selectable_label(question.picked == Some(*option), format!("{option}  {text}")).clicked() {
                playtest.execute_or_notify(Command::Pick { prompt: question.prompt, option: *option });
            }
        }
    });
}
