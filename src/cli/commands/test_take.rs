//! A take as a test. It holds the scripts that it was played with, so those are run beside today's, tick for tick.

use super::start::{play, warn_of_truncation};
use crate::content::{Files, Problem};
use crate::game::{Game, Output, Setup};
use crate::recording::{Feed, Run};
use crate::system::{Folder, Recorder, read_take, terminal};
use crate::take::{Ending, Event, Position, Take};
use crate::world::{REVEAL, RULES};

const HELP: &str = "if the change is meant, `retake test --accept` renews the take.";
/// The least seconds that a take which ended in an error is played on for.
const LEAST_OVERTIME: f64 = 10.0;

/// The first thing that tells two worlds apart.
fn difference(was: &Game, now: &Game) -> Option<String> {
    let differs = was.hash() != now.hash() && now.summary(false).difference(&was.summary(false)).is_some();
    let subject = differs.then(|| now.summary(true).difference(&was.summary(true)))??;
    Some(format!("{} {}", subject.label, subject.description))
}

/// What today's scripts are held against. If the take was edited on its way, that is its input with the files that it
/// ended with, since no one set of files gives what was played.
fn reference(setup: &Setup, take: &mut Take) -> Run {
    let is_plain = take.scenes.iter().enumerate().all(|(index, scene)| {
        let is_change = |event: &Event| matches!(event, Event::Edit(_) | Event::Keep(_));
        scene.events.iter().all(|(tick, event)| !is_change(event) || (index, *tick) == (0, 0))
    });
    if !is_plain {
        take.unplay(Position::default());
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
    today.hashes = accept;
    play(&mut today, seconds, |today| {
        today.game.take_output();
        catch_up(&mut then, today.take.ticks());
        let failure = judge(&then, today, seconds).filter(|_| !accept);
        failure.map_or(Ok(()), |why| Err(Problem::in_file(file, why).advise(HELP)))
    })?;
    today.record_hash();
    let renewed = today.take.clone();
    catch_up(&mut then, take.ticks());
    if then.game.fault().is_some() && !then.has_diverged {
        check_error_is_gone(&mut today, seconds)?;
    }
    if accept {
        what_is_not_reached(&take, &renewed).into_iter().for_each(|what| {
            terminal::warn(&Problem::in_file(file, format!("this take no longer reaches {what}")));
        });
        let mut recorder = Recorder::new(path);
        recorder.save(&renewed).and_then(|()| recorder.end())?;
    }
    Ok(())
}

/// A take that ended in an error is played on with no more input, since a change may only have made the error come later.
fn check_error_is_gone(today: &mut Run, seconds: f64) -> Result<(), Problem> {
    play(today, seconds + seconds.max(LEAST_OVERTIME), |run| {
        run.game.take_output();
        Ok(())
    })
}

/// The first scene and the first choice of a take that its renewal lacks, in words.
fn what_is_not_reached(old: &Take, new: &Take) -> Vec<String> {
    fn first_missing<T: PartialEq>(old: Vec<T>, new: Vec<T>) -> Option<T> {
        let mut new = new.into_iter();
        old.into_iter().find(|old| !new.any(|new| new == *old))
    }
    let scenes = |take: &Take| take.scenes.iter().map(|scene| scene.start.scene.clone()).collect();
    let picks = |take: &Take| -> Vec<_> {
        let events = take.scenes.iter().flat_map(|scene| &scene.events);
        let answers =
            events.filter_map(|(_, event)| if let Event::Answer(it) = event { Some(it) } else { None });
        answers
            .filter(|answer| !matches!(answer.option, 0 | REVEAL))
            .map(|answer| answer.text.clone())
            .collect()
    };
    let scene = first_missing(scenes(old), scenes(new)).map(|name| format!("the scene \"{name}\""));
    // An option that has been reworded is still reached.
    let choice = first_missing(picks(old), picks(new)).filter(|_| picks(new).len() < picks(old).len());
    scene.into_iter().chain(choice.map(|text| format!("the choice at which {text:?} was picked"))).collect()
}

/// Of what it has to say, only the warning that it has diverged is shown.
fn catch_up(then: &mut Run, ticks: u64) {
    let had_diverged = then.has_diverged;
    while then.take.ticks() < ticks && then.game.host.exit.is_none() {
        then.step();
        if then.take.ticks() < ticks {
            then.follow_scenes();
        }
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
