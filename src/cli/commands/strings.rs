//! `retake strings`: printing the scripts' texts as a gettext template, or their lines as a script for actors.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::{Failure, start};
use crate::content::Problem;
use crate::content::catalog::quoted;
use crate::content::{FileKind, Layout, Source};
use crate::script::check_syntax;
use crate::syntax::{FoundText, TextKind, find_texts};
use crate::system::{Folder, terminal};

const HEADER: &str = r#"msgid ""
msgstr ""
"MIME-Version: 1.0\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Content-Transfer-Encoding: 8bit\n""#;
/// A translator's tool replaces this with the language's own rule.
const PLURAL_FORMS: &str = "\n\"Plural-Forms: nplurals=2; plural=(n != 1);\\n\"";

#[derive(clap::Args)]
pub struct Strings {
    /// The game's folder, or its one .lua file
    #[arg(default_value = ".")]
    game: PathBuf,
    /// Print a script for actors instead: each line's id, speaker, text, file and line
    #[arg(long)]
    csv: bool,
}

/// Groups the places of each entry of a catalog, in the order of the first place.
pub(super) fn by_entry(texts: &[FoundText]) -> Vec<Vec<&FoundText>> {
    let mut indices = BTreeMap::new();
    let mut entries = Vec::<Vec<_>>::new();
    for found in texts {
        let index = *indices.entry((&found.context, &found.text)).or_insert(entries.len());
        entries.resize(indices.len(), Vec::new());
        entries[index].push(found);
    }
    entries
}

fn entry(places: &[&FoundText]) -> String {
    let speakers: BTreeSet<&String> = places.iter().filter_map(|it| it.speaker.as_ref()).collect();
    let mut lines: Vec<String> = speakers.into_iter().map(|speaker| format!("#. {speaker}")).collect();
    lines.extend(places.iter().map(|it| format!("#: {}:{}", it.file.replace(['\n', '\r'], " "), it.line)));
    lines.dedup();
    lines.extend(places[0].context.as_ref().map(|context| format!("msgctxt {}", quoted(context))));
    lines.push(format!("msgid {}", quoted(&places[0].text)));
    lines.push(match places.iter().find_map(|it| it.plural.as_ref()) {
        Some(plural) => format!("msgid_plural {}\nmsgstr[0] \"\"\nmsgstr[1] \"\"", quoted(plural)),
        None => "msgstr \"\"".to_owned(),
    });
    lines.join("\n")
}

fn template(texts: &[FoundText]) -> String {
    let header =
        HEADER.to_owned() + if texts.iter().any(|it| it.plural.is_some()) { PLURAL_FORMS } else { "" };
    by_entry(texts).iter().fold(header, |all, places| all + "\n\n" + &entry(places))
}

/// A spreadsheet takes a cell that begins with one of these for a formula, unless an apostrophe comes first.
fn as_text_cell(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.to_owned() }
}

fn script_for_actors(texts: &[FoundText]) -> csv::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["id", "speaker", "text", "file", "line"])?;
    for found in texts.iter().filter(|found| found.kind == TextKind::Line) {
        let [id, speaker] = [found.id.as_ref(), found.name.as_ref().or(found.speaker.as_ref())]
            .map(|it| it.map_or("", |it| it));
        writer.write_record(
            [id, speaker, &found.text, &found.file, &found.line.to_string()].map(as_text_cell),
        )?;
    }
    Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

/// Finds the texts in all of a game's scripts.
pub fn texts_of(folder: &Folder) -> Result<Vec<FoundText>, Problem> {
    let files = folder.files();
    let mut scripts = match &folder.layout {
        Layout::Folder => folder.list("scripts"),
        Layout::Script(name) => [vec![name.clone()], folder.list("scenes")].concat(),
    };
    scripts.retain(|name| FileKind::of(name) == Some(FileKind::Script));
    scripts.iter().try_for_each(|file| check_syntax(file, &files))?;
    Ok(find_texts(&scripts, &files))
}

impl Strings {
    pub(super) fn run(self) -> Result<(), Failure> {
        let texts = texts_of(&start::open(&self.game)?)?;
        if self.csv {
            terminal::print_line(
                String::from_utf8_lossy(&script_for_actors(&texts).expect("memory can be written"))
                    .trim_end(),
            );
        } else {
            terminal::print_line(&template(&texts));
        }
        Ok(())
    }
}
