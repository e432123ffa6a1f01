//! `retake dap`: a playtest that an editor's debugger drives.

use std::rc::Rc;

use super::run::play;
use super::start::{self, StartOptions};
use super::{Failure, interrupt};
use crate::builder::Builder;
use crate::dap::{Adapter, Launch};
use crate::game::Setup;
use crate::playtest::{Options, Playtest};
use crate::system::terminal;

fn open(launch: &Launch, host: &Builder) -> Result<Playtest, Failure> {
    let folder = start::open(launch.game.as_ref().unwrap_or(&host.path))?;
    let saves = host.saves.clone().unwrap_or_else(|| folder.root.join(".retake/saves"));
    let setup = Setup { has_tools: true, ..host.setup(Rc::new(folder.clone()), Some(saves)) };
    // An editor's working folder is often not the game's.
    let take =
        launch.take.as_ref().map(|take| if take.exists() { take.clone() } else { folder.root.join(take) });
    let (run, _) = StartOptions::new(launch.scene.clone(), take).begin(setup, host)?;
    let is_interrupted = Some(interrupt::was_signalled as fn() -> bool);
    Ok(Playtest::new(
        run,
        folder,
        Options { paused: true, is_driven: true, is_interrupted, ..Options::default() },
    ))
}

pub(super) fn run(host: &Builder) -> Result<(), Failure> {
    let mut adapter = Adapter::start();
    while let Some(launch) = adapter.wait_for_launch() {
        let playtest = match open(&launch, host) {
            Ok(playtest) => playtest,
            Err(Failure::Fault(problem) | Failure::Usage(problem)) => {
                adapter.answer_launch(Err(problem));
                continue;
            }
            Err(Failure::Reported) => return Err(Failure::Reported),
        };
        adapter.answer_launch(Ok(()));
        interrupt::install_handlers();
        let played = play(playtest, launch.headless, None, &mut |playtest| adapter.frame(playtest));
        if let Err(Failure::Fault(problem)) = &played {
            terminal::error(problem);
        }
        adapter.end(played.is_err());
        break;
    }
    Ok(())
}
