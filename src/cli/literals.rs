//! The strings in a script that plainly name an asset, a module or a scene, so that `check` finds them unrun.

use crate::content::Kind;

#[derive(Debug, PartialEq)]
pub enum Names {
    Asset,
    Path,
    Module,
    Scene,
}

/// The end of the long bracket that `text` begins with, if it begins with one.
fn long_bracket(text: &str) -> Option<usize> {
    let level = text
        .strip_prefix('[')?
        .find(|letter| letter != '=')
        .filter(|level| text[1 + level..].starts_with('['))?;
    let close = format!("]{}]", "=".repeat(level));
    Some(text.find(&close).map_or(text.len(), |at| at + close.len()))
}

fn names(before: &str, literal: &str, after: &str) -> Option<Names> {
    let (is_argument, before) =
        (before.trim_end().ends_with('('), before.trim_end().trim_end_matches('(').trim_end());
    let follows = |word: &str| {
        before
            .strip_suffix(word)
            .is_some_and(|rest| !rest.ends_with(|it: char| it.is_alphanumeric() || "_.:".contains(it)))
    };
    let is_part = before.ends_with("..")
        || after.trim_start().starts_with("..")
        || (is_argument && after.starts_with("):"))
        || literal.contains('\\');
    let is_given = ["sound", "load_map", "sprite =", "font =", "image ="].into_iter().any(follows);
    let is_media = matches!(Kind::of(literal), Some(Kind::Image | Kind::Aseprite | Kind::Sound | Kind::Font));
    match () {
        () if is_part => None,
        () if follows("require") => Some(Names::Module),
        () if follows("game.go") => Some(Names::Scene),
        () if follows("path.load") => Some(Names::Path),
        () if (is_given && Kind::of(literal).is_some())
            || (is_media && !literal.contains([' ', '%']) && !literal.starts_with('.')) =>
        {
            Some(Names::Asset)
        }
        () => None,
    }
}

/// Each with its place in the text.
pub fn find(script: &str) -> Vec<(usize, Names, &str)> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(skipped) = script[at..].find(['"', '\'', '-', '[']) {
        at += skipped;
        let rest = &script[at..];
        at += match rest.as_bytes()[0] {
            b'-' if rest.starts_with("--") => {
                long_bracket(&rest[2..]).map_or(rest.find('\n').unwrap_or(rest.len()), |end| end + 2)
            }
            b'[' => long_bracket(rest).unwrap_or(1),
            b'-' => 1,
            quote => {
                let mut escaped = false;
                let is_close = |byte: u8| {
                    !std::mem::replace(&mut escaped, false) && {
                        escaped = byte == b'\\';
                        byte == quote
                    }
                };
                let Some(length) = rest.bytes().skip(1).position(is_close) else { break };
                let literal = &rest[1..=length];
                found.extend(
                    names(&script[..at], literal, &rest[length + 2..]).map(|names| (at, names, literal)),
                );
                length + 2
            }
        };
    }
    found
}
