//! `retake report`: replaying testers' takes, and writing what they did as a page or as JSON.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use walkdir::WalkDir;

use super::outputs::{self, OutputKind};
use super::{Failure, file_problem, has_extension, pluralize, start, strings};
use crate::builder::Builder;
use crate::content::{Problem, Settings};
use crate::game::Setup;
use crate::report::{self, Replayer, SceneMap, Summary};
use crate::system::{terminal, write_atomically};
use crate::world::picture::Picture;

#[derive(clap::Args)]
pub struct Report {
    /// The game, unless it is in this folder, and then takes or folders of takes
    #[arg(required = true, value_name = "[GAME] TAKE")]
    paths: Vec<PathBuf>,
    /// The .html or .json file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

fn is_game(path: &Path) -> bool {
    has_extension(path, "lua") || path.join("scripts").is_dir()
}

/// Returns a file, or the takes in a folder and below it. A zip from macOS adds hidden files with the same names.
fn takes_at(path: &Path) -> Result<Vec<PathBuf>, Failure> {
    path.metadata().map_err(|error| Failure::Usage(file_problem(path, "read it", error)))?;
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let walk = WalkDir::new(path).sort_by_file_name().into_iter().flatten();
    let visible = walk.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    Ok(visible
        .map(|entry| entry.into_path())
        .filter(|path| has_extension(path, "take") && path.is_file())
        .collect())
}

/// Returns a function that draws a picture as a JPEG, if there is a graphics driver.
#[cfg(feature = "window")]
fn jpeg_painter(setup: &Setup) -> impl FnMut(&Picture) -> Option<Vec<u8>> {
    const WIDTH: f64 = 1200.0;
    let warn = |problem: Problem| {
        terminal::warn(&Problem {
            message: format!("the report has no pictures: {}", problem.message),
            ..problem
        })
    };
    let mut offscreen = crate::window::Offscreen::new().map_err(warn).ok();
    move |picture| {
        let pixels =
            offscreen.as_mut()?.draw(picture, &*setup.source, WIDTH / picture.size.max_element()).ok()?;
        let mut jpeg = Vec::new();
        let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut jpeg, 85);
        encoder.encode_image(&image::DynamicImage::from(pixels).into_rgb8()).ok().map(|()| jpeg)
    }
}

#[cfg(not(feature = "window"))]
fn jpeg_painter(_: &Setup) -> impl FnMut(&Picture) -> Option<Vec<u8>> {
    |_| None
}

fn scene_maps<'a>(setup: &Setup, summary: &'a Summary) -> BTreeMap<&'a str, SceneMap> {
    let mut draw = jpeg_painter(setup);
    let visits = summary.visits().into_iter();
    visits.filter_map(|(name, visits)| Some((name, SceneMap::of(setup, &visits, &mut draw)?))).collect()
}

impl Report {
    pub(super) fn run(self, host: &Builder) -> Result<(), Failure> {
        let (game, paths) = match &self.paths[..] {
            [game, paths @ ..] if is_game(game) && !paths.is_empty() => (game, paths),
            paths => (&host.path, paths),
        };
        let is_json = has_extension(&self.out, "json");
        if !is_json && !has_extension(&self.out, "html") {
            let problem = format!("--out expects an .html or a .json file, got {}", self.out.display());
            return Err(Failure::Usage(Problem::new(problem)));
        }
        outputs::check("--out", &self.out, OutputKind::Report)?;
        let takes = paths.iter().map(|path| takes_at(path)).collect::<Result<Vec<_>, _>>()?.concat();
        if takes.is_empty() {
            let problem = Problem::new("there are no takes to sum up");
            return Err(Failure::Usage(problem.advise("name .take files, or a folder that has some.")));
        }
        let folder = start::open(game)?;
        let files = folder.files();
        let settings = Settings::read(&files)?;
        files.scene_file(&settings.scene)?;
        let texts = strings::texts_of(&folder)?;
        let setup = host.setup(Rc::new(folder), None);

        let mut replayer = Replayer::new(setup.clone(), game);
        for (number, take) in (1..).zip(&takes) {
            terminal::note(&format!("replaying {number} of {}: {}", takes.len(), take.display()));
            replayer.add(take).unwrap_or_else(|problem| terminal::warn(&problem));
        }
        let summary = replayer.finish(&texts);
        let text = match is_json {
            true => serde_json::to_string_pretty(&summary).expect("a summary is plain data") + "\n",
            false => report::page(&settings.title, &summary, &scene_maps(&setup, &summary)),
        };
        write_atomically(&self.out, text.as_bytes())
            .map_err(|error| file_problem(&self.out, "write it", error))?;
        terminal::note(&format!("wrote {}: {}", self.out.display(), pluralize(takes.len(), "take")));
        Ok(())
    }
}
