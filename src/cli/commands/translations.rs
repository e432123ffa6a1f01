//! Compares a game's texts with its translations and its voices, for `check`.

use std::collections::{BTreeMap, BTreeSet};

use super::{literals, strings};
use crate::content::catalog::{Entry, placeholders_in};
use crate::content::text::tags_in;
use crate::content::{Assets, Catalog, File, FileKind, Files, Problem, did_you_mean};
use crate::syntax::{FoundText, TextKind, find_texts};

/// Only this many warnings of one kind are listed for each language.
const MAX_LISTED: usize = 50;

/// Cuts a list of warnings short, and says so.
fn limited(problems: impl Iterator<Item = Problem>, file: &str, what: &str) -> Vec<Problem> {
    let mut problems: Vec<Problem> = problems.collect();
    let more = problems.split_off(problems.len().min(MAX_LISTED)).len();
    problems.extend((more > 0).then(|| Problem::in_file(file, format!("there are {more} more {what}"))));
    problems
}

fn at_text(found: &FoundText, message: String, files: &Files) -> Problem {
    Problem::in_file(&found.file, message).at_byte(found.at, &files.text(&found.file).unwrap_or_default())
}

/// Returns what is wrong with the values and the markup of one translation, as a message and help.
fn mistake(entry: &Entry, translation: &str) -> Option<(String, Option<String>)> {
    let originals = || [&entry.text].into_iter().chain(&entry.plural);
    let known: BTreeSet<&str> = originals().flat_map(|text| placeholders_in(text)).collect();
    let used: BTreeSet<&str> = placeholders_in(translation).collect();
    // One plural form may need the count where another does not.
    let is_checked = |name: &&&str| entry.plural.is_none() || **name != "count";
    if let Some(name) = used.difference(&known).find(is_checked) {
        return Some((
            format!("has {{{name}}}, which the original lacks"),
            did_you_mean(name, "values", &known),
        ));
    }
    if let Some(name) = placeholders_in(&entry.text).find(|name| !used.contains(name) && is_checked(&name)) {
        return Some((format!("lacks {{{name}}}"), None));
    }
    // A translator may move, add or drop a pause, and may split a span in two.
    let tags = |text: &str| BTreeSet::from_iter(tags_in(text).filter(|tag| tag != "[pause]"));
    if originals().any(|text| tags(text) == tags(translation)) {
        return None;
    }
    let [wanted, given] = [&entry.text, translation].map(tags);
    let lacking = wanted.difference(&given).next().map(|tag| format!("lacks the markup {tag}"));
    let extra = || {
        given.difference(&wanted).next().map(|tag| format!("has the markup {tag}, which the original lacks"))
    };
    Some((
        lacking.or_else(extra)?,
        Some("markup is not translated, and a bracket that is not markup is shown as text.".to_owned()),
    ))
}

/// `is_written` says whether a text is anywhere in the game, since a script may pass it on in ways that are not found.
fn check_catalog(
    file: &str,
    texts: &[FoundText],
    is_written: impl Fn(&str) -> bool,
    files: &Files,
) -> Option<Vec<Problem>> {
    let source = files.text(file).ok()?;
    let catalog = Catalog::parse(file, &source).ok()?;
    let at_entry = |entry: &Entry, what: &str| {
        Problem::in_file(file, format!("the translation of {:?} {what}", entry.text))
            .at_byte(entry.at, &source)
    };
    let mut contexts = BTreeMap::<&str, BTreeSet<_>>::new();
    texts.iter().for_each(|found| _ = contexts.entry(&found.text).or_default().insert(&found.context));
    let is_in_use = |entry: &&Entry| {
        contexts
            .get(&entry.text[..])
            .map_or_else(|| is_written(&entry.text), |it| it.contains(&entry.context))
    };
    let (used, stale): (Vec<&Entry>, Vec<&Entry>) = catalog.entries.iter().partition(is_in_use);

    let missing = strings::by_entry(texts).into_iter().filter_map(|places| {
        let FoundText { context, text, .. } = places[0];
        let form_count = if places.iter().any(|it| it.plural.is_some()) {
            catalog.rule.as_ref().map_or(2, |it| it.form_count)
        } else {
            1
        };
        match catalog.entry(context.as_deref(), text) {
            None => {
                Some(at_text(places[0], format!("the translation of {text:?} is missing from {file}"), files))
            }
            Some(entry) if entry.translations.iter().all(String::is_empty) => {
                Some(at_entry(entry, "is missing"))
            }
            Some(entry) if entry.translations.iter().filter(|it| !it.is_empty()).count() < form_count => {
                Some(at_entry(entry, &format!("is missing some of its {form_count} plural forms")))
            }
            Some(_) => None,
        }
    });
    let stale = stale.into_iter().map(|entry| at_entry(entry, "is stale: no script has that text"));
    let fuzzy = used
        .iter()
        .filter(|entry| entry.is_fuzzy)
        .map(|entry| at_entry(entry, "is fuzzy, so it is not used"));
    let wrong = used.iter().filter(|entry| !entry.is_fuzzy).filter_map(|entry| {
        let (what, help) =
            entry.translations.iter().filter(|it| !it.is_empty()).find_map(|it| mistake(entry, it))?;
        Some(at_entry(entry, &what).help(help))
    });
    let no_rule = used.iter().find(|entry| entry.plural.is_some() && catalog.rule.is_none()).map(|entry| {
        at_entry(entry, "has plural forms, but the header has no rule that can be read")
            .advise("set the language in your translation tool, which then writes Plural-Forms.")
    });
    Some(
        [
            limited(missing, file, "missing translations"),
            limited(stale, file, "stale entries"),
            limited(fuzzy, file, "fuzzy entries"),
            limited(wrong, file, "translations with wrong values or markup"),
            Vec::from_iter(no_rule),
        ]
        .concat(),
    )
}

/// Reports the lines with an id that have no voice, once the game has any. A language is checked once it has a
/// folder of its own.
fn check_voices(texts: &[FoundText], languages: &[&str], files: &Files) -> Vec<Problem> {
    let folder = format!("{}voice/", files.layout().assets());
    let sounds = files.list(&folder);
    let dubbed = languages
        .iter()
        .filter(|language| sounds.iter().any(|it| it.starts_with(&format!("{folder}{language}/"))));
    let mut assets = Assets::new(files.clone());
    let mut problems = Vec::new();
    for language in (!sounds.is_empty()).then_some(None).into_iter().chain(dubbed.map(|it| Some(*it))) {
        let subfolder = language.map_or(String::new(), |language| format!("{language}/"));
        let lines = texts.iter().filter(|found| found.kind == TextKind::Line && !found.has_voice);
        let missing = lines.filter_map(|found| {
            let id = found.id.as_ref()?;
            match assets
                .find_voice(id, language)
                .ok()
                .flatten()
                .filter(|it| it.starts_with(&format!("voice/{subfolder}")))
            {
                Some(name) => assets.sound(&name).err(),
                None => Some(at_text(
                    found,
                    format!(
                        "the voice of the line \"{id}\" is missing: there is no sound {folder}{subfolder}{id}"
                    ),
                    files,
                )),
            }
        });
        problems.extend(limited(missing, &format!("{folder}{subfolder}"), "missing voices"));
    }
    problems
}

/// All `scripts` must compile.
pub fn check(scripts: &[String], files: &Files) -> Vec<Problem> {
    let assets = files.list(files.layout().assets());
    let folder = format!("{}languages/", files.layout().assets());
    let catalogs =
        assets.iter().filter(|file| file.starts_with(&folder) && file.to_lowercase().ends_with(".po"));
    let catalogs: Vec<&String> = catalogs.collect();
    if catalogs.is_empty() && !assets.iter().any(|file| file.contains("voice/")) {
        return Vec::new();
    }
    let texts = find_texts(scripts, files);
    let written: BTreeSet<String> =
        scripts.iter().flat_map(|file| literals::strings(&files.text(file).unwrap_or_default())).collect();
    let data =
        assets.iter().filter(|file| FileKind::of(file) == Some(FileKind::Data) && !file.starts_with(&folder));
    let is_in_data =
        |text: &str| data.clone().any(|file| matches!(files.get(file), File::Text(it) if it.contains(text)));
    let is_written = |text: &str| written.contains(text) || is_in_data(text);
    let languages: Vec<&str> =
        catalogs.iter().map(|file| &file[folder.len()..file.len() - ".po".len()]).collect();
    let in_catalogs =
        catalogs.iter().filter_map(|file| check_catalog(file, &texts, is_written, files)).flatten();
    in_catalogs.chain(check_voices(&texts, &languages, files)).collect()
}
