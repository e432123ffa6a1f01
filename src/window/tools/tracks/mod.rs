//! The latest cutscene as tracks: a lane for each actor, and a clip for each thing that it does.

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

/// A score, with what has been worked out to show it.
struct Sheet {
    score: Rc<CutsceneTracks>,
    /// One for each clip.
    literals: Vec<Literals>,
    rows: Vec<lanes::Row>,
}

#[derive(Default)]
pub struct Tracks {
    sheet: Option<Rc<Sheet>>,
    /// A place among the clips.
    selected: Option<usize>,
    /// The seconds that are in view, unless all are.
    zoomed: Option<Range<f64>>,
    /// The tick under the pointer, while the playhead is being dragged.
    scrubbed: Option<u64>,
    pub dragging: Dragging,
}

impl Tracks {
    pub fn is_scrubbing(&self) -> bool {
        self.scrubbed.is_some()
    }

    fn follow(&mut self, playtest: &Playtest) -> Option<Rc<Sheet>> {
        let (score, old) = (playtest.tracks.latest(), self.sheet.take());
        let (score, old) = (score?, old.as_ref());
        if old.is_none_or(|old| old.score.began.scene != score.began.scene || old.score.file != score.file) {
            (self.selected, self.zoomed) = (None, None);
        }
        self.selected.take_if(|place| *place >= score.clips.len());
        let new =
            || Rc::new(Sheet { literals: score.literals(), rows: lanes::rows(&score), score: score.clone() });
        self.sheet = Some(old.filter(|old| Rc::ptr_eq(&old.score, &score)).cloned().unwrap_or_else(new));
        self.sheet.clone()
    }

    /// `height` is the most that its lanes may take.
    pub fn show(&mut self, ui: &mut Ui, playtest: &mut Playtest, height: f32) {
        let Some(sheet) = self.follow(playtest) else { return };
        self.lanes(ui, &sheet, playtest, height);
        ui.horizontal(|ui| {
            self.buttons(ui, &sheet, playtest);
            let selected = self.selected.map(|place| &sheet.score.clips[place]);
            match (selected, &sheet.score.problem) {
                (_, Some(problem)) => {
                    _ = ui.add(
                        Label::new(
                            RichText::new(format!("It stops at {}", problem.headline())).color(theme::RED),
                        )
                        .truncate(),
                    )
                }
                (Some(clip), _) => source(ui, &sheet.score, clip, playtest),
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

    fn select(&mut self, place: usize, score: &CutsceneTracks, playtest: &mut Playtest) {
        self.selected = Some(place);
        playtest.ask(Command::Reach(score.tick_at(score.clips[place].from)));
    }

    fn buttons(&mut self, ui: &mut Ui, Sheet { score, .. }: &Sheet, playtest: &mut Playtest) {
        let (now, start) = (playtest.timeline().now, |clip: &Clip| score.tick_at(clip.from));
        let beats = [
            ("⏴ Beat", score.clips.iter().rposition(|it| start(it) < now)),
            ("Beat ⏵", score.clips.iter().position(|it| start(it) > now)),
        ];
        for (label, beat) in beats {
            if let Some(place) = beat.filter(|_| ui.button(label).clicked()) {
                self.select(place, score, playtest);
            } else if beat.is_none() {
                ui.add_enabled(false, Button::new(label));
            }
        }
        let ends = self
            .selected
            .map(|place| &score.clips[place])
            .map(|clip| (start(clip), score.tick_at(clip.to())));
        if ui.add_enabled(ends.is_some_and(|(from, to)| from < to), Button::new("Loop clip")).clicked()
            && let Some((from, to)) = ends
        {
            playtest.ask(Command::Reach(to.max(playtest.timeline().length)));
            playtest.ask(Command::Loop(Some((from, to))));
        }
        for (label, factor) in [("−", 1.6), ("+", 1.0 / 1.6)] {
            if ui.button(label).on_hover_text("Zoom  ( Ctrl and the wheel )").clicked() {
                self.zoom(score, factor, score.seconds_at(now));
            }
        }
        self.dragging.buttons(ui, playtest);
    }
}

/// A clip's line, or if it is a choice, its options.
fn source(ui: &mut Ui, score: &CutsceneTracks, clip: &Clip, playtest: &mut Playtest) {
    let Some(site) = &clip.site else { return };
    editor::link(ui, playtest, site);
    let Some(question) = &clip.question else {
        let script = score.files.text(&site.file).unwrap_or_default();
        let line = script.lines().nth(site.line as usize - 1).unwrap_or_default().trim();
        return drop(ui.add(Label::new(RichText::new(line).monospace()).truncate()));
    };
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        for (option, text) in &question.options {
            let text: String = text.chars().take(120 / question.options.len()).collect();
            if ui.selectable_label(question.picked == Some(*option), format!("{option}  {text}")).clicked() {
                playtest.ask(Command::Pick { prompt: question.prompt, option: *option });
            }
        }
    });
}
