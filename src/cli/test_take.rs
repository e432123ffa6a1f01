//! A take as a test. It holds the scripts that it was played with, so those are run beside today's, tick for tick.

use super::start::{play, read_take, record};
use crate::content::{Files, Folder, Problem};
use crate::game::{Entity, Game};
use crate::take::{Feed, Run};

fn label(entity: &Entity) -> String {
    entity.name().map_or_else(
        || format!("entity {} (in spawn order)", entity.id.serial()),
        |name| format!("\"{name}\""),
    )
}

/// The first thing that tells two worlds apart.
fn difference(was: &Game, now: &Game) -> Option<String> {
    if was.scene() != now.scene() {
        return Some(format!("the scene is \"{}\", and was \"{}\"", now.scene(), was.scene()));
    }
    let (mut old, mut new) = (was.entities(), now.entities());
    loop {
        let (a, b) = match (old.next(), new.next()) {
            (None, None) => return was.state_differs(now).then(|| "game.state differs".to_owned()),
            (Some(a), Some(b)) if a.name() == b.name() => (a, b),
            (Some(a), _) if a.name().is_none_or(|name| now.find(name).is_none()) => {
                return Some(format!("{} is missing", label(&a)));
            }
            (_, Some(extra)) | (Some(extra), None) => return Some(format!("{} is new", label(&extra))),
        };
        if a.pos() != b.pos() {
            return Some(format!("{} is at {:?}, and was at {:?}", label(&a), b.pos(), a.pos()));
        }
        if a.hash() != b.hash() {
            let (before, after) = (was.inspect(a.id).fields, now.inspect(b.id).fields);
            let changed = before.iter().zip(&after).find(|(before, after)| before != after);
            let how = changed.map_or("differs".to_owned(), |(before, after)| {
                format!("has {} = {}, and had {} = {}", after.0, after.1, before.0, before.1)
            });
            return Some(format!("{} {how}", label(&a)));
        }
    }
}

pub fn run(folder: &Folder, files: &Files, file: &str, accept: bool) -> Result<(), Problem> {
    let path = folder.root.join(file);
    let take = read_take(&path).map_err(|problem| Problem { file: file.to_owned(), ..problem })?;
    let origin = if accept { crate::content::Origin::on_disk(folder.clone()) } else { files.origin.clone() };
    let mut today =
        Run::new(folder.clone().into(), origin, take.scenes[0].start.clone(), Feed::inputs_of(&take.scenes));
    let seconds = take.seconds();
    if accept {
        today.hashes = true;
        return play(&mut today, seconds, |run| {
            let _: () = drop(run.game.take_output());
            Ok(())
        })
        .and_then(|()| record(&mut today, &path));
    }
    let mut then = Run::play_back(folder.clone().into(), take);
    let help = "if the change is meant, `retake test --accept` renews the take.";
    play(&mut today, seconds, |today| {
        while then.take.ticks() < today.take.ticks() && then.game.host.exit.is_none() {
            then.step(None, &[]);
        }
        then.follow_scenes();
        then.game.take_output();
        today.game.take_output();
        match (then.game.fault(), difference(&then.game, &today.game)) {
            _ if today.game.fault().is_some() => Ok(()),
            (Some(fault), _) => {
                Err(Problem::in_file(file, format!("the take's own scripts stop: {}", fault.headline()))
                    .advise(help))
            }
            (None, Some(how)) => Err(Problem::in_file(
                file,
                format!("at {:.3} s (tick {}), {how}", today.take.seconds(), today.tick()),
            )
            .advise(help)),
            (None, None) if today.game.has_quit() && today.take.seconds() < seconds - 1e-9 => {
                Err(Problem::in_file(
                    file,
                    format!("at {:.3} s the game quits, and it did not", today.take.seconds()),
                )
                .advise(help))
            }
            (None, None) => Ok(()),
        }
    })
}
