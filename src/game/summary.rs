//! Summarizes a world in enough detail to say how it differs from another world.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Game;
use crate::script::objects::{Field, inspect};
use crate::world::{CueKind, Entity, EntityId, WorldHasher, voices};

struct EntitySummary {
    serial: u64,
    name: Option<String>,
    /// A hint that helps to identify the entity: "a tile layer", or its first tag.
    kind: Option<Rc<str>>,
    pos: [f64; 2],
    hash: u64,
    fields: Vec<(String, String)>,
}

pub struct WorldSummary {
    scene: String,
    state: u64,
    /// The key path and value of everything in `game.state`. Empty unless the summary is detailed.
    state_values: Vec<(String, String)>,
    /// The name and hash of each part of the picture and the sound. Empty unless the summary is detailed.
    appearance: Vec<(String, u64)>,
    /// In spawn order.
    entities: Vec<EntitySummary>,
    /// Each line with its speaker's serial, and each choice's options with no speaker.
    speech: Vec<(Option<u64>, Rc<str>)>,
}

/// One difference between two worlds, as a sentence in two parts.
pub struct WorldDifference {
    /// The subject of the sentence, such as `"hero"` or `game.state`.
    pub label: String,
    /// The rest of the sentence, such as `is missing`.
    pub description: String,
}

impl EntitySummary {
    fn label(&self) -> String {
        match (&self.name, &self.kind) {
            (Some(name), _) => format!("\"{name}\""),
            (None, Some(kind)) => format!("entity {} (in spawn order; {kind})", self.serial),
            (None, None) => format!("entity {} (in spawn order)", self.serial),
        }
    }

    fn difference(&self, description: impl Into<String>) -> WorldDifference {
        WorldDifference { label: self.label(), description: description.into() }
    }
}

fn kind_of(entity: &Entity) -> Option<Rc<str>> {
    entity.extras.tiles.as_ref().map(|_| "a tile layer".into()).or_else(|| entity.tags().first().cloned())
}

/// Rounds two positions to two decimals, unless that would make them equal.
fn rounded_if_distinct(positions: [[f64; 2]; 2]) -> [[f64; 2]; 2] {
    let rounded = positions.map(|pos| pos.map(|part| (part * 100.0).round() / 100.0));
    if rounded[0] == rounded[1] { positions } else { rounded }
}

/// Returns the first name whose value differs between two lists, with both values.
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
    /// A detailed summary takes longer to build, but can name the field, the key or the part of the picture that
    /// differs.
    pub(crate) fn summary(&self, is_detailed: bool) -> WorldSummary {
        let entities = self.entities().map(|entity| EntitySummary {
            serial: entity.id.serial(),
            name: entity.name().map(str::to_owned),
            kind: kind_of(&self.world().entities[entity.id]),
            pos: entity.pos(),
            hash: entity.hash(),
            fields: if is_detailed {
                inspect::field_texts(&self.host, &self.lua, entity.id, Field::MAIN)
            } else {
                Vec::new()
            },
        });
        let speech = self.world().cues.iter().filter_map(|(_, cue)| match &cue.kind {
            CueKind::Speech(line) => {
                Some((line.speaker.map(EntityId::serial), line.content.rich.text.clone()))
            }
            CueKind::Choice(choice) => {
                let texts: Vec<&str> =
                    choice.options.iter().map(|option| &*option.content.rich.text).collect();
                Some((None, texts.join(" / ").into()))
            }
            _ => None,
        });
        let scene = self.scene().to_owned();
        let state = inspect::state_hash(&self.host, &self.lua);
        let entities: Vec<EntitySummary> = entities.collect();
        let state_values =
            if is_detailed { self.inspect_state(inspect::MAX_COMPARED_VALUES as usize) } else { Vec::new() };
        let appearance = if is_detailed { self.appearance_hashes(&entities) } else { Vec::new() };
        WorldSummary { scene, state, state_values, appearance, entities, speech: speech.collect() }
    }

    /// Hashes the world, all of `game.state`, the picture and the sound. Takes never store this hash.
    pub(crate) fn hash_with_appearance(&self) -> u64 {
        let picture = self.picture();
        let mut hasher = WorldHasher::default();
        hasher.integer(inspect::full_hash(&self.host, &self.lua));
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

    fn appearance_hashes(&self, entities: &[EntitySummary]) -> Vec<(String, u64)> {
        let picture = self.picture();
        let mut drawn = BTreeMap::<u64, WorldHasher>::new();
        picture.items.iter().for_each(|item| item.add_to(drawn.entry(item.key.0.serial()).or_default()));
        let parts = picture.part_hashes().into_iter().chain([("the sound", self.sound_hash())]);
        let entities = entities.iter().map(|entity| {
            (
                format!("the look of {}", entity.label()),
                drawn.remove(&entity.serial).unwrap_or_default().finish(),
            )
        });
        parts.map(|(name, hash)| (name.to_owned(), hash)).chain(entities).collect()
    }
}

impl WorldSummary {
    /// Returns the first difference between this world and the earlier world `was`.
    pub fn difference(&self, was: &WorldSummary) -> Option<WorldDifference> {
        let other =
            |label: &str, description: String| WorldDifference { label: label.to_owned(), description };
        if self.scene != was.scene {
            return Some(other("the scene", format!("is \"{}\", and was \"{}\"", self.scene, was.scene)));
        }
        self.in_positions(was)
            .or_else(|| self.in_speech(was))
            .or_else(|| self.in_fields(was))
            .or_else(|| self.in_state(was))
    }

    /// Returns the first difference in the picture or the sound. Both summaries must be detailed.
    pub fn difference_in_appearance(&self, was: &WorldSummary) -> Option<WorldDifference> {
        let ((label, _), _) =
            self.appearance.iter().zip(&was.appearance).find(|(now, before)| now.1 != before.1)?;
        Some(WorldDifference { label: label.clone(), description: "differs".to_owned() })
    }

    fn in_state(&self, was: &WorldSummary) -> Option<WorldDifference> {
        match first_difference(&self.state_values, &was.state_values) {
            Some((key, now, before)) => Some(WorldDifference {
                label: format!("game.state{key}"),
                description: format!("is {now}, and was {before}"),
            }),
            None => (self.state != was.state).then(|| WorldDifference {
                label: "game.state".to_owned(),
                description: "differs".to_owned(),
            }),
        }
    }

    /// Compares which entities exist, and their positions.
    fn in_positions(&self, was: &WorldSummary) -> Option<WorldDifference> {
        let is_here =
            |old: &EntitySummary| old.name.is_some() && self.entities.iter().any(|it| it.name == old.name);
        (0..self.entities.len().max(was.entities.len())).find_map(|index| {
            match (was.entities.get(index), self.entities.get(index)) {
                (Some(old), Some(new)) if old.name == new.name && old.pos != new.pos => {
                    let [now, before] = rounded_if_distinct([new.pos, old.pos]);
                    Some(old.difference(format!("is at {now:?}, and was at {before:?}")))
                }
                (Some(old), Some(new)) if old.name == new.name => None,
                (Some(old), new) if new.is_none() || !is_here(old) => Some(old.difference("is missing")),
                (_, new) => new.map(|new| new.difference("is new")),
            }
        })
    }

    fn in_fields(&self, was: &WorldSummary) -> Option<WorldDifference> {
        let (old, new) = was.entities.iter().zip(&self.entities).find(|(old, new)| old.hash != new.hash)?;
        let description = first_difference(&new.fields, &old.fields)
            .map(|(name, now, before)| format!("has {name} = {now}, and had {name} = {before}"));
        Some(old.difference(description.unwrap_or_else(|| "differs".to_owned())))
    }

    fn in_speech(&self, was: &WorldSummary) -> Option<WorldDifference> {
        let index = (0..self.speech.len().max(was.speech.len()))
            .find(|at| self.speech.get(*at) != was.speech.get(*at))?;
        let (now, before) = (self.speech.get(index), was.speech.get(index));
        let speaker =
            self.entities.iter().find(|entity| Some(entity.serial) == now.or(before).and_then(|it| it.0));
        let words = |speech: Option<&(_, Rc<str>)>| {
            speech.map_or("nothing".to_owned(), |(_, text)| {
                format!("\"{}\"", text.replace(char::is_control, " "))
            })
        };
        let description = format!("says {}, and said {}", words(now), words(before));
        Some(WorldDifference {
            label: speaker.map_or("the dialogue".to_owned(), EntitySummary::label),
            description,
        })
    }
}
