//! Checks that the type stubs declare exactly the names that the bindings define.

use std::collections::BTreeSet;

use super::{CLASSES, Field, GLOBALS, camera, dialogue, effects, game, input, sound, test, tiles};
use crate::motion::Ease;
use crate::script::Host;

/// Lists every bound name, in the form `spawn` or `path.line`, or `entity:move_to` or `game:time` for a member of a
/// class.
fn bound() -> BTreeSet<String> {
    let of = |class: &str, names: Vec<&str>| {
        names.into_iter().map(|name| format!("{class}:{name}")).collect::<Vec<_>>()
    };
    let natives = |natives: &[&[super::Native<Host>]]| {
        natives.iter().copied().flatten().map(|native| native.0).collect::<Vec<_>>()
    };
    let mut names: BTreeSet<String> =
        natives(&[GLOBALS, &[test::GLOBALS, dialogue::MODULE, effects::MODULE, input::PER_PLAYER]].concat())
            .into_iter()
            .map(str::to_owned)
            .collect();
    names.extend(
        CLASSES
            .iter()
            .flat_map(|class| of(class.name, [natives(class.methods), class.fields.to_vec()].concat())),
    );
    names.extend(Field::ALL.iter().map(|field| format!("entity:{}", field.name())));
    names.extend(
        [of("camera", natives(&[camera::METHODS])), of("tiles", natives(&[tiles::METHODS]))].concat(),
    );
    names.extend(
        [
            of("game", game::FIELDS.to_vec()),
            of("clock", vec!["time", "scale"]),
            of("input", input::FIELDS.to_vec()),
            of("music", sound::MUSIC_FIELDS.to_vec()),
        ]
        .concat(),
    );
    names.extend(
        Ease::names().into_iter().map(|name| format!("ease:{name}")).chain(["parallax:layers".to_owned()]),
    );
    names
}

fn stubbed() -> BTreeSet<String> {
    let classes = [
        "entity", "vec", "action", "path", "timer", "motion", "camera", "tiles", "parallax", "game", "clock",
        "input", "ease", "music",
    ];
    let mut names = BTreeSet::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/types")).unwrap() {
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        let mut class = String::new();
        let word =
            |text: &str| text.split([' ', '(', '?']).next().unwrap().trim_end_matches(':').to_lowercase();
        for line in text.lines() {
            if let Some(rest) = line.strip_prefix("---@class ") {
                class = word(rest);
            } else if let Some(rest) = line
                .strip_prefix("---@field ")
                .filter(|rest| !rest.starts_with('[') && classes.contains(&&class[..]))
            {
                names.insert(format!("{class}:{}", word(rest)));
            } else if let Some(rest) =
                line.strip_prefix("function ").filter(|rest| !rest.starts_with("adventure."))
            {
                names.insert(word(rest));
            }
        }
    }
    names
}

#[test]
fn the_stubs_name_every_binding_and_nothing_else() {
    let (bound, stubbed) = (bound(), stubbed());
    let (unstubbed, unbound): (Vec<_>, Vec<_>) =
        (bound.difference(&stubbed).collect(), stubbed.difference(&bound).collect());
    assert!(
        unstubbed.is_empty() && unbound.is_empty(),
        "with no stub: {unstubbed:?}\nwith no binding: {unbound:?}"
    );
}
