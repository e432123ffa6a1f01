//! `retake demo`: copying the built-in demo to a folder, and running it.

use std::path::PathBuf;

use include_dir::{Dir, include_dir};

use super::Failure;
use super::new::{editor_support, files_of, write};
use super::run::RunOptions;
use crate::builder::Builder;
use crate::system::terminal;

static SCRIPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/scripts");
static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets");
const SETTINGS: &[u8] = include_bytes!("../../../retake.toml");

#[derive(clap::Args)]
pub struct Demo {
    /// The folder to copy it into
    #[arg(value_name = "DIR", default_value = "retake-demo")]
    folder: PathBuf,
    #[command(flatten)]
    run_options: RunOptions,
}

impl Demo {
    pub(super) fn run(self, host: &Builder) -> Result<(), Failure> {
        if !self.folder.join("scripts/main.lua").exists() {
            let files = [
                files_of(&SCRIPTS, "scripts"),
                files_of(&ASSETS, "assets"),
                vec![("retake.toml".into(), SETTINGS)],
                editor_support(),
            ];
            write(&self.folder, &files.concat())?;
            terminal::note(&format!(
                "Copied the demo to {}. Edit its scripts while it plays.",
                self.folder.display()
            ));
        }
        self.run_options.run(&self.folder, host)
    }
}
