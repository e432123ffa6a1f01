//! Checking that a take plays back exactly, and handling a take that now plays differently.

use super::Run;
use crate::content::Problem;
use crate::game::Exit;
use crate::world::RULES;

impl Run {
    /// Compares the tick that has just been played back with the take's record of that tick.
    pub(super) fn compare_with_take(&mut self, hash: Option<u64>) {
        let ends_now = self.tick() >= self.feed.ticks || !self.feed.is_exact_at(self.tick() + 1);
        let is_last = self.feed.next_exact_scene().is_none();
        match &self.game.host.exit {
            Some(Exit::Fault(_)) if self.take.rules == RULES || (ends_now && is_last) => {}
            Some(Exit::Fault(problem)) => {
                self.diverge(&format!("a script stops: {}", problem.headline()));
                self.skip_to_next_scene();
            }
            _ if (!self.has_diverged || self.take.rules == RULES)
                && hash.is_some_and(|hash| hash != self.game.hash()) =>
            {
                self.diverge("its world differs");
                self.compare_with_take(None);
            }
            Some(_) if !ends_now => {
                self.diverge("its scene ends early");
                self.skip_to_next_scene();
            }
            None | Some(Exit::Quit) if ends_now && !is_last => {
                self.diverge("its scene does not end");
                self.skip_to_next_scene();
            }
            _ => {}
        }
    }

    /// Under the rules that the take was recorded with, a difference is a fault.
    /// Under other rules, the first difference is a warning.
    fn diverge(&mut self, how: &str) {
        let seconds = self.take.seconds();
        let scene = self.game.scene();
        let rules = self.take.rules;
        let problem = Problem::new(format!(
            "the take diverged at {seconds:.3} s (tick {} of the scene \"{scene}\"): {how}",
            self.tick()
        ));
        let is_first = !std::mem::replace(&mut self.has_diverged, true);
        if rules == RULES {
            let help =
                "a function or a move that was added from Rust may depend on something outside the take.";
            self.game.host.exit = Some(Exit::Fault(problem.advise(help)));
        } else if is_first {
            let help = format!(
                "it was recorded under rules {rules}, and this Retake has rules {RULES}, so it plays on as well as it can."
            );
            self.game.host.services.warn(problem.advise(&help));
        }
    }

    /// Makes a take from other rules continue at the recorded start of its next scene, or end if there is no
    /// next scene.
    fn skip_to_next_scene(&mut self) {
        if self.take.rules != RULES {
            self.game.host.exit = Some(self.feed.later_scenes.front().map_or(Exit::Quit, |next| Exit::Go {
                scene: next.start.scene.clone(),
                state: next.start.state.clone(),
                load: None,
                site: None,
            }));
        }
    }
}
