//! `retake render`.

mod film;
mod gif;
mod video;

use std::path::PathBuf;
use std::rc::Rc;

use indicatif::{ProgressBar, ProgressStyle};

use super::start::{self, Shared};
use super::{Failure, interrupt};
use crate::builder::Builder;
use crate::content::Problem;
use crate::recording::Run;
use crate::window::Offscreen;
use film::{Film, Format};

const LONGEST_GIF: f64 = 300.0;
/// Seconds within which a cutscene must have played, unless the command says how far to look.
const LONGEST_SEARCH: f64 = 600.0;

#[derive(clap::Args)]
pub struct Render {
    /// The game's folder, or its one .lua file
    #[arg(default_value = ".")]
    game: PathBuf,
    /// A .png of the moment --seconds; or from --from up to it, a .gif, .mp4, .webm or frames/%04d.png
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Pixels of the picture for each of the game's
    #[arg(long, value_name = "K", default_value_t = 1.0, value_parser = |text: &str| crate::cli::within(text, 0.05..=16.0))]
    scale: f64,
    /// Take the span of the first cutscene that plays from --from on
    #[arg(long)]
    cutscene: bool,
    #[command(flatten)]
    shared: Shared,
}

impl Render {
    fn begin(&self, host: &Builder) -> Result<(Run, Option<f64>), Failure> {
        let (mut run, length) =
            self.shared.begin(host.setup(Rc::new(start::open(&self.game)?), None), host)?;
        run.picks = self.cutscene.then(Default::default);
        Ok((run, length))
    }

    /// When the first cutscene begins and ends. A seed that is drawn for the search stays for the film.
    fn find_cutscene(&mut self, host: &Builder) -> Result<(f64, f64), Failure> {
        let ((mut run, length), from) = (self.begin(host)?, self.shared.from);
        self.shared.seed = Some(run.game.start.seed);
        let (limit, mut found) =
            (self.shared.seconds.unwrap_or(length.unwrap_or(from) + LONGEST_SEARCH), None);
        loop {
            let (now, scene) = (run.take.seconds(), run.position().scene);
            if found.is_none() && now >= from - 1e-9 {
                found = run.game.world().cutscenes.first().map(|cutscene| (now, scene, cutscene.action));
            }
            let plays = |action| run.game.world().cutscenes.iter().any(|it| it.action == action);
            let has_stopped =
                now >= limit || (run.game.host.exit.is_some() && run.game.next_start().is_none());
            match found {
                _ if let Some(fault) = run.game.fault() => return Err(fault.clone().into()),
                Some((_, own, action))
                    if own == scene && plays(action) && now >= limit && self.shared.seconds.is_none() =>
                {
                    let problem = Problem::new(format!("the cutscene has not ended after {limit} seconds"));
                    return Err(problem
                        .advise(
                            "give --seconds to cut it short, or the input that it waits for with --inputs.",
                        )
                        .into());
                }
                Some((began, own, action)) if has_stopped || own != scene || !plays(action) => {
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
                _ if run.game.host.exit.is_some() => run.follow_scenes(),
                _ => drop((run.step(), run.game.take_output())),
            }
        }
    }

    pub(super) fn run(mut self, host: &Builder) -> Result<(), Failure> {
        let format = Format::of(&self.out)?;
        if self.cutscene {
            let (from, until) = self.find_cutscene(host)?;
            (self.shared.from, self.shared.seconds) =
                (from, Some(if format == Format::Still { from } else { until }));
        }
        let ((mut run, length), from, is_still) =
            (self.begin(host)?, self.shared.from, format == Format::Still);
        let until = self.shared.seconds.or(length).unwrap_or(from + if is_still { 0.0 } else { 5.0 });
        if format == Format::Gif && until - from > LONGEST_GIF {
            let problem = Problem::new(format!("a GIF may be {LONGEST_GIF} seconds long"));
            return Err(Failure::Usage(problem.advise("give a later --from, or make an .mp4.")));
        }
        let (mut screen, mut film) = (Offscreen::new()?, Film::new(format, &self.out, run.game.rate())?);
        let style = ProgressStyle::with_template("rendering {wide_bar} {percent}% {eta}");
        let progress =
            ProgressBar::new(((until - from) * 1e3) as u64).with_style(style.expect("the template is sound"));
        let mut draw = |run: &Run| screen.draw(&run.game.picture(), run.game.source(), self.scale);
        self.shared.play(&mut run, until, |run| {
            let now = run.take.seconds();
            progress.set_position(((now - from) * 1e3) as u64);
            while !is_still && from + film.count as f64 / film.rate <= now.min(until - 2e-9) + 1e-9 {
                film.add(draw(run)?)?;
            }
            if now < until - 1e-9 { film.listen(&run.game) } else { Ok(()) }
        })?;
        progress.finish_and_clear();
        if interrupt::has_come() {
            drop(film);
            interrupt::give_way();
            return Ok(());
        }
        if film.count == 0 {
            film.add(draw(&run)?)?;
        }
        Ok(film.finish()?)
    }
}
