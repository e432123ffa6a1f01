//! A world described in enough detail to say how another differs from it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Game;
use crate::script::objects::inspect;
use crate::world::{CueKind, Entity, EntityId, WorldHasher, voices};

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
    /// Each value in `game.state` after the keys that lead to it, if the summary is detailed.
    state_values: Vec<(String, String)>,
    /// Hashes of how each part of it looks or sounds, with that part's name, if the summary is detailed.
    looks: Vec<(String, u64)>,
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

/// The first name whose value differs between two lists, with its value in each.
fn first_difference<'a>(
    now: &'a [(String, String)],
    was: &'a [(String, String)],
) -> Option<(&'a str, &'a str, &'a str)> {
    let [new, old] = [now, was]
        .map(|list| list.iter().map(|(name, value)| (&name[..], &value[..])).collect::<BTreeMap<_, _>>());
    let values = now.iter().chain(was).map(|(name, _)| {
        let [now, before] = [&new, &old].map(|values| values.get(&name[..]).copied().unwrap_or("nil"));
        (&name[..], now, before)
    });
    values.into_iter().find(|(_, now, before)| now != before)
}

impl Game {
    /// A summary that `is_detailed` takes longer, and can name the field, the key or the look that differs.
    pub(crate) fn summary(&self, is_detailed: bool) -> WorldSummary {
        let figures = self.entities().map(|entity| Figure {
            serial: entity.id.serial(),
            name: entity.name().map(str::to_owned),
            kind: kind_of(&self.world().entities[entity.id]),
            pos: entity.pos(),
            hash: entity.hash(),
            fields: if is_detailed {
                inspect::shown_fields(&self.host, &self.lua, entity.id)
            } else {
                Vec::new()
            },
        });
        let said = self.world().cues.iter().filter_map(|(_, cue)| match &cue.kind {
            CueKind::Speech(line) => Some((line.speaker.map(EntityId::serial), line.content.text.clone())),
            CueKind::Choice(choice) => {
                let texts: Vec<&str> = choice.options.iter().map(|option| &*option.content.text).collect();
                Some((None, texts.join(" / ").into()))
            }
            _ => None,
        });
        let scene = self.scene().to_owned();
        let state = inspect::state_hash(&self.host, &self.lua);
        let figures: Vec<Figure> = figures.collect();
        let state_values =
            if is_detailed { inspect::state_values(&self.host, &self.lua) } else { Vec::new() };
        let looks = if is_detailed { self.named_looks(&figures) } else { Vec::new() };
        WorldSummary { scene, state, state_values, looks, figures, said: said.collect() }
    }

    /// A hash of the world with all of `game.state`, and of what is seen and heard. No take stores it.
    pub(crate) fn hash_with_looks(&self) -> u64 {
        let picture = self.picture();
        let mut hasher = WorldHasher::default();
        hasher.integer(inspect::whole_hash(&self.host, &self.lua));
        hasher.integer(self.sound_hash());
        picture.part_hashes().into_iter().for_each(|(_, hash)| hasher.integer(hash));
        picture.items.iter().for_each(|item| item.add_to(&mut hasher));
        hasher.finish()
    }

    fn sound_hash(&self) -> u64 {
        let mut hasher = WorldHasher::default();
        for voice in voices::all_voices(self.world()) {
            hasher.bytes(voice.file.as_bytes());
            hasher.numbers(&[voice.time, voice.speed, voice.volume, voice.looping.into()]);
        }
        hasher.finish()
    }

    fn named_looks(&self, figures: &[Figure]) -> Vec<(String, u64)> {
        let picture = self.picture();
        let mut drawn = BTreeMap::<u64, WorldHasher>::new();
        picture.items.iter().for_each(|item| item.add_to(drawn.entry(item.key.0.serial()).or_default()));
        let parts = picture.part_hashes().into_iter().chain([("the sound", self.sound_hash())]);
        let entities = figures.iter().map(|figure| {
            (
                format!("the look of {}", figure.label()),
                drawn.remove(&figure.serial).unwrap_or_default().finish(),
            )
        });
        parts.map(|(name, hash)| (name.to_owned(), hash)).chain(entities).collect()
    }
}

impl WorldSummary {
    /// The first thing that tells this world from the one that `was`.
    pub fn difference(&self, was: &WorldSummary) -> Option<Subject> {
        let other = |label: &str, how: String| Subject { label: label.to_owned(), how };
        if self.scene != was.scene {
            return Some(other("the scene", format!("is \"{}\", and was \"{}\"", self.scene, was.scene)));
        }
        self.in_places(was)
            .or_else(|| self.in_speech(was))
            .or_else(|| self.in_fields(was))
            .or_else(|| self.in_state(was))
    }

    /// The first thing that only looks or sounds different. Both summaries must be detailed.
    pub fn difference_in_looks(&self, was: &WorldSummary) -> Option<Subject> {
        let ((label, _), _) = self.looks.iter().zip(&was.looks).find(|(now, before)| now.1 != before.1)?;
        Some(Subject { label: label.clone(), how: "differs".to_owned() })
    }

    fn in_state(&self, was: &WorldSummary) -> Option<Subject> {
        match first_difference(&self.state_values, &was.state_values) {
            Some((key, now, before)) => Some(Subject {
                label: format!("game.state{key}"),
                how: format!("is {now}, and was {before}"),
            }),
            None => (self.state != was.state)
                .then(|| Subject { label: "game.state".to_owned(), how: "differs".to_owned() }),
        }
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
        let how = first_difference(&new.fields, &old.fields)
            .map(|(name, now, before)| format!("has {name} = {now}, and had {name} = {before}"));
        Some(old.subject(how.unwrap_or_else(|| "differs".to_owned())))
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
