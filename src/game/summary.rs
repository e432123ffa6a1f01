//! A world described in enough detail to say how another differs from it.

use std::rc::Rc;

use super::Game;
use crate::script::objects::inspect;
use crate::world::{CueKind, Entity, EntityId};

struct Figure {
    serial: u64,
    name: Option<String>,
    /// What else tells it apart: that it is a tile layer, or its first tag.
    kind: Option<Rc<str>>,
    pos: [f64; 2],
    hash: u64,
    fields: Vec<(String, String)>,
}

pub struct WorldSummary {
    scene: String,
    state: u64,
    /// In spawn order.
    figures: Vec<Figure>,
    /// Each line with its speaker's serial, and each choice's options with none.
    said: Vec<(Option<u64>, Rc<str>)>,
}

/// What differs.
pub struct Subject {
    /// As a sentence would begin: `"hero"`, or `game.state`.
    pub label: String,
    /// The rest of that sentence.
    pub how: String,
}

impl Figure {
    fn label(&self) -> String {
        match (&self.name, &self.kind) {
            (Some(name), _) => format!("\"{name}\""),
            (None, Some(kind)) => format!("entity {} (in spawn order; {kind})", self.serial),
            (None, None) => format!("entity {} (in spawn order)", self.serial),
        }
    }

    fn subject(&self, how: impl Into<String>) -> Subject {
        Subject { label: self.label(), how: how.into() }
    }
}

fn kind_of(entity: &Entity) -> Option<Rc<str>> {
    entity.extras.tiles.as_ref().map(|_| "a tile layer".into()).or_else(|| entity.tags().first().cloned())
}

/// Two places, with no more digits than it takes to tell them apart.
fn apart(places: [[f64; 2]; 2]) -> [[f64; 2]; 2] {
    let rounded = places.map(|place| place.map(|part| (part * 100.0).round() / 100.0));
    if rounded[0] == rounded[1] { places } else { rounded }
}

impl Game {
    /// With `fields` it takes longer, and can name the field that differs.
    pub(crate) fn summary(&self, fields: bool) -> WorldSummary {
        let figures = self.entities().map(|entity| Figure {
            serial: entity.id.serial(),
            name: entity.name().map(str::to_owned),
            kind: kind_of(&self.world().entities[entity.id]),
            pos: entity.pos(),
            hash: entity.hash(),
            fields: if fields { inspect::shown_fields(&self.host, &self.lua, entity.id) } else { Vec::new() },
        });
        let said = self.world().cues.iter().filter_map(|(_, cue)| match &cue.kind {
            CueKind::Speech(line) => Some((line.speaker.map(EntityId::serial), line.content.text.clone())),
            CueKind::Choice(choice) => {
                let texts: Vec<&str> = choice.options.iter().map(|option| &*option.content.text).collect();
                Some((None, texts.join(" / ").into()))
            }
            _ => None,
        });
        let (scene, state) = (self.scene().to_owned(), inspect::state_hash(&self.host, &self.lua));
        WorldSummary { scene, state, figures: figures.collect(), said: said.collect() }
    }
}

impl WorldSummary {
    /// The first thing that tells this world from the one that `was`.
    pub fn difference(&self, was: &WorldSummary) -> Option<Subject> {
        let other = |label: &str, how: String| Subject { label: label.to_owned(), how };
        if self.scene != was.scene {
            return Some(other("the scene", format!("is \"{}\", and was \"{}\"", self.scene, was.scene)));
        }
        let state = || (self.state != was.state).then(|| other("game.state", "differs".to_owned()));
        self.in_places(was).or_else(|| self.in_speech(was)).or_else(|| self.in_fields(was)).or_else(state)
    }

    /// Which entities there are, and where.
    fn in_places(&self, was: &WorldSummary) -> Option<Subject> {
        let is_here = |old: &Figure| old.name.is_some() && self.figures.iter().any(|it| it.name == old.name);
        (0..self.figures.len().max(was.figures.len())).find_map(|place| {
            match (was.figures.get(place), self.figures.get(place)) {
                (Some(old), Some(new)) if old.name == new.name && old.pos != new.pos => {
                    let [now, before] = apart([new.pos, old.pos]);
                    Some(old.subject(format!("is at {now:?}, and was at {before:?}")))
                }
                (Some(old), Some(new)) if old.name == new.name => None,
                (Some(old), new) if new.is_none() || !is_here(old) => Some(old.subject("is missing")),
                (_, new) => new.map(|new| new.subject("is new")),
            }
        })
    }

    fn in_fields(&self, was: &WorldSummary) -> Option<Subject> {
        let (old, new) = was.figures.iter().zip(&self.figures).find(|(old, new)| old.hash != new.hash)?;
        let changed = old.fields.iter().zip(&new.fields).find(|(before, after)| before != after);
        Some(old.subject(changed.map_or("differs".to_owned(), |(before, after)| {
            format!("has {} = {}, and had {} = {}", after.0, after.1, before.0, before.1)
        })))
    }

    fn in_speech(&self, was: &WorldSummary) -> Option<Subject> {
        let place =
            (0..self.said.len().max(was.said.len())).find(|at| self.said.get(*at) != was.said.get(*at))?;
        let (now, before) = (self.said.get(place), was.said.get(place));
        let speaker =
            self.figures.iter().find(|figure| Some(figure.serial) == now.or(before).and_then(|it| it.0));
        let words = |said: Option<&(_, Rc<str>)>| {
            said.map_or("nothing".to_owned(), |(_, text)| {
                format!("\"{}\"", text.replace(char::is_control, " "))
            })
        };
        let how = format!("says {}, and said {}", words(now), words(before));
        Some(Subject { label: speaker.map_or("the dialogue".to_owned(), Figure::label), how })
    }
}
