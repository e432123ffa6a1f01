//! A take as a test. It holds the scripts that it was played with, so those are run beside today's, tick for tick.

use super::start::{play, record, warn_of_truncation};
use crate::content::{Files, Problem};
use crate::game::{Game, Output, Setup};
use crate::recording::{Feed, Run};
use crate::system::{Folder, read_take, terminal};
use crate::take::{Ending, Event, Position, Take};
use crate::world::RULES;

const HELP: &str = "if the change is meant, `retake test --accept` renews the take.";

/// The first thing that tells two worlds apart.
fn difference(was: &Game, now: &Game) -> Option<String> {
    let differs = was.hash() != now.hash() && now.summary(false).difference(&was.summary(false)).is_some();
    let subject = differs.then(|| now.summary(true).difference(&was.summary(true)))??;
    Some(format!("{} {}", subject.label, subject.how))
}

/// What today's scripts are held against. If the take was edited on its way, that is its input with the files that it
/// ended with, since no one set of files gives what was played.
fn reference(setup: &Setup, take: &mut Take) -> Run {
    let is_plain = take.scenes.iter().enumerate().all(|(index, scene)| {
        let is_change = |event: &Event| matches!(event, Event::Edit(_) | Event::Keep(_));
        scene.events.iter().all(|(tick, event)| !is_change(event) || (index, *tick) == (0, 0))
    });
    if !is_plain {
        take.land_all(Position::default(), &take.files_before(Position::END));
        take.let_go(Position::default());
    }
    Run::play_back(setup.clone(), take)
}

pub fn run(setup: &Setup, folder: &Folder, files: &Files, file: &str, accept: bool) -> Result<(), Problem> {
    let path = folder.root.join(file);
    let (mut take, ending) =
        read_take(&path).map_err(|problem| Problem { file: file.to_owned(), ..problem })?;
    if ending == Ending::CutShort {
        warn_of_truncation(&path, &take);
    }
    let (mut then, seconds) = (reference(setup, &mut take), take.seconds());
    let origin = if accept { folder.files().base } else { files.base.clone() };
    let mut today = Run::new(setup.clone(), origin, take.scenes[0].start.clone(), Feed::inputs_of(&take));
    if accept {
        today.hashes = true;
        play(&mut today, seconds, |run| {
            run.game.take_output();
            Ok(())
        })?;
        return record(&mut today, &path);
    }
    play(&mut today, seconds, |today| {
        today.game.take_output();
        catch_up(&mut then, today.take.ticks());
        judge(&then, today, seconds).map_or(Ok(()), |why| Err(Problem::in_file(file, why).advise(HELP)))
    })
}

/// Of what it has to say, only the warning that it has diverged is shown.
fn catch_up(then: &mut Run, ticks: u64) {
    let had_diverged = then.has_diverged;
    while then.take.ticks() < ticks && then.game.host.exit.is_none() {
        then.step();
    }
    let mut output = then.game.take_output();
    if then.has_diverged && !had_diverged && then.take.rules != RULES {
        terminal::show(
            output.pop().filter(|last| matches!(last, Output::Warning(_))).into_iter().collect(),
            false,
        );
    }
    then.follow_scenes();
}

/// Why the test fails at this tick, if it does. Once the take's own scripts have come to an error, today's need only have none.
fn judge(then: &Run, today: &Run, length: f64) -> Option<String> {
    let seconds = today.take.seconds();
    match then.game.fault() {
        _ if today.game.fault().is_some() => None,
        Some(fault) => {
            then.has_diverged.then(|| format!("the take's own scripts stop: {}", fault.headline()))
        }
        None => match difference(&then.game, &today.game) {
            Some(how) => Some(format!("at {seconds:.3} s (tick {}), {how}", today.tick())),
            None if today.game.has_quit() && !then.game.has_quit() && seconds < length - 1e-9 => {
                Some(format!("at {seconds:.3} s the game quits, and it did not"))
            }
            None => None,
        },
    }
}
