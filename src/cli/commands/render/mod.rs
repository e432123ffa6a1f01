//! `retake render`: drawing a game to an image, a GIF or a video.

mod frame_writer;
mod gif;
mod video;

use std::path::PathBuf;
use std::rc::Rc;

use indicatif::{ProgressBar, ProgressStyle};

use super::start::{self, StartOptions};
use super::{Failure, interrupt, parse_in_range};
use crate::builder::Builder;
use crate::content::Problem;
use crate::recording::Run;
use crate::window::Offscreen;
use frame_writer::{Format, FrameWriter};

const MAX_GIF_SECONDS: f64 = 300.0;
/// How long to look for a cutscene, unless `--seconds` sets the limit.
const MAX_SEARCH_SECONDS: f64 = 600.0;

#[derive(clap::Args)]
pub struct Render {
    /// The game's folder, or its one .lua file
    #[arg(default_value = ".")]
    game: PathBuf,
    /// A .png of the moment --seconds; or from --from up to it, a .gif, .mp4, .webm or frames/%04d.png
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Pixels of the picture for each of the game's
    #[arg(long, value_name = "K", default_value_t = 1.0, value_parser = |text: &str| parse_in_range(text, 0.05..=16.0))]
    scale: f64,
    /// Take the span of the first cutscene that plays from --from on
    #[arg(long)]
    cutscene: bool,
    #[command(flatten)]
    start_options: StartOptions,
}

impl Render {
    fn begin(&self, host: &Builder) -> Result<(Run, Option<f64>), Failure> {
        let (mut run, length) =
            self.start_options.begin(host.setup(Rc::new(start::open(&self.game)?), None), host)?;
        run.auto_answers = self.cutscene.then(Default::default);
        Ok((run, length))
    }

    /// When the first cutscene begins and ends.
    /// A random seed that is drawn for the search is reused for the rendering.
    fn find_cutscene(&mut self, host: &Builder) -> Result<(f64, f64), Failure> {
        let (mut run, length) = self.begin(host)?;
        let from = self.start_options.from;
        self.start_options.seed = Some(run.game.start.seed);
        let limit = self.start_options.seconds.unwrap_or(length.unwrap_or(from) + MAX_SEARCH_SECONDS);
        let mut found = None;
        loop {
            let now = run.take.seconds();
            let scene = run.position().scene;
            if found.is_none() && now >= from - 1e-9 {
                found = run.game.world().cutscenes.first().map(|cutscene| (now, scene, cutscene.action));
            }
            let is_playing = |action| run.game.world().cutscenes.iter().any(|it| it.action == action);
            let has_stopped =
                now >= limit || (run.game.host.exit.is_some() && run.game.next_start().is_none());
            match found {
                _ if let Some(fault) = run.game.fault() => return Err(fault.clone().into()),
                Some((_, found_scene, action))
                    if found_scene == scene
                        && is_playing(action)
                        && now >= limit
                        && self.start_options.seconds.is_none() =>
                {
                    let problem = Problem::new(format!("the cutscene has not ended after {limit} seconds"));
                    return Err(problem
                        .advise(
                            "give --seconds to cut it short, or the input that it waits for with --inputs.",
                        )
                        .into());
                }
                Some((began, found_scene, action))
                    if has_stopped || found_scene != scene || !is_playing(action) =>
                {
                    return Ok((began, now));
                }
                None if has_stopped => {
                    let problem = Problem::new(format!("no cutscene has played by {now:.0} seconds"));
                    return Err(problem
                        .advise(
                            "name its scene with --scene, or give the input that leads to it with --inputs.",
                        )
                        .into());
                }
                _ if run.game.host.exit.is_some() => run.follow_scene_changes(),
                _ => drop((run.step(), run.game.take_output())),
            }
        }
    }

    pub(super) fn run(mut self, host: &Builder) -> Result<(), Failure> {
        let format = Format::of(&self.out)?;
        if self.cutscene {
            let (from, until) = self.find_cutscene(host)?;
            self.start_options.from = from;
            self.start_options.seconds = Some(if format == Format::Still { from } else { until });
        }
        let (mut run, length) = self.begin(host)?;
        let from = self.start_options.from;
        let is_still = format == Format::Still;
        let until = self.start_options.seconds.or(length).unwrap_or(from + if is_still { 0.0 } else { 5.0 });
        if format == Format::Gif && until - from > MAX_GIF_SECONDS {
            let problem = Problem::new(format!("a GIF may be {MAX_GIF_SECONDS} seconds long"));
            return Err(Failure::Usage(problem.advise("give a later --from, or make an .mp4.")));
        }
        let mut screen = Offscreen::new()?;
        let mut writer = FrameWriter::new(format, &self.out, run.game.rate())?;
        let style = ProgressStyle::with_template("rendering {wide_bar} {percent}% {eta}");
        let progress =
            ProgressBar::new(((until - from) * 1e3) as u64).with_style(style.expect("the template is valid"));
        let mut draw = |run: &Run| screen.draw(&run.game.picture(), run.game.source(), self.scale);
        self.start_options.play(&mut run, until, |run| {
            let now = run.take.seconds();
            progress.set_position(((now - from) * 1e3) as u64);
            while !is_still && from + writer.count as f64 / writer.rate <= now.min(until - 2e-9) + 1e-9 {
                writer.add(draw(run)?)?;
            }
            if now < until - 1e-9 { writer.record_sound(&run.game) } else { Ok(()) }
        })?;
        progress.finish_and_clear();
        if interrupt::was_signalled() {
            drop(writer);
            interrupt::exit_if_signalled();
            return Ok(());
        }
        if writer.count == 0 {
            writer.add(draw(&run)?)?;
        }
        Ok(writer.finish()?)
    }
}
