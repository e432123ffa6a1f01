//! `retake export --web`: writing the page, its player and the game's files, as a folder or a zip.

use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use quick_xml::escape::escape;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::{Failure, has_extension, outputs};
use crate::content::Problem;
use crate::system::write_atomically;

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/web/page");
const INDEX: &str = "index.html";
const PACK: &str = "game.pack";
const PLAYER: &str = "retake-player.wasm";

/// Looks beside this program, in the folder above it, and in the user's data folder.
pub fn find_player() -> Result<PathBuf, Problem> {
    let program = std::env::current_exe().unwrap_or_default();
    let data = directories::BaseDirs::new().map(|it| it.data_dir().join("retake"));
    let folders = program.ancestors().skip(1).take(2).chain(data.as_deref());
    folders.map(|folder| folder.join(PLAYER)).find(|path| path.is_file()).ok_or_else(|| {
        Problem::new("the player for browsers is not installed")
            .advise("run `make web` in Retake's source, or name the player's .wasm with --runtime.")
    })
}

/// An export replaces only an earlier export. A folder's other files, such as takes, stay.
pub fn check_output(out: &Path) -> Result<(), Failure> {
    let is_free = if has_extension(out, "zip") {
        let has_pack = |file| ZipArchive::new(file).is_ok_and(|zip| zip.index_for_name(PACK).is_some());
        !out.exists() || std::fs::File::open(out).is_ok_and(has_pack)
    } else {
        let is_taken = PAGE.files().any(|file| out.join(file.path()).exists());
        !out.is_file() && (!is_taken || out.join(PACK).is_file())
    };
    if is_free {
        return Ok(());
    }
    let kept = Some(out.join(INDEX)).filter(|index| index.exists()).unwrap_or(out.to_owned());
    Err(outputs::overwrite_error("--out", &kept, "is not from a game that was exported for browsers"))
}

/// Returns the size of all that was written, in bytes.
pub fn write(out: &Path, title: &str, is_playtest: bool, player: &[u8], pack: &[u8]) -> io::Result<u64> {
    let template = PAGE.get_file(INDEX).and_then(|file| file.contents_utf8()).expect("the page has an index");
    // The title goes in last, since it may hold any text.
    let index = template
        .replace("{playtest}", &is_playtest.to_string())
        .replace("{bytes}", &(player.len() + pack.len()).to_string())
        .replace("{title}", &escape(title));
    let others = PAGE.files().filter_map(|file| Some((file.path().to_str()?, file.contents())));
    let own = [(PACK, pack), (PLAYER, player), (INDEX, index.as_bytes())];
    let files: Vec<(&str, &[u8])> =
        own.into_iter().chain(others.filter(|(name, _)| *name != INDEX)).collect();
    if !has_extension(out, "zip") {
        files.iter().try_for_each(|(name, bytes)| write_atomically(&out.join(name), bytes).map(drop))?;
        return Ok(files.iter().map(|(_, bytes)| bytes.len() as u64).sum());
    }
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, SimpleFileOptions::default().unix_permissions(0o644))?;
        zip.write_all(bytes)?;
    }
    let bytes = zip.finish()?.into_inner();
    write_atomically(out, &bytes).map(|_| bytes.len() as u64)
}
