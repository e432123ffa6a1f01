//! Lines for the author, in the terminal and on the screen, and what they offer to do.

use std::time::Instant;

use super::Command;
use super::disk::SavedFiles;
use crate::system::terminal;

const MAX_KEPT: usize = 8;

pub struct Notice {
    /// For the terminal, and in fewer words for the screen.
    pub text: String,
    pub brief: String,
    pub at: Instant,
    pub offer: Option<Offer>,
}

/// A button on a notice.
#[derive(Clone)]
pub struct Offer {
    pub label: String,
    pub command: Command,
}

/// The latest few, oldest first.
#[derive(Default)]
pub struct Notices(Vec<Notice>);

impl Notices {
    pub fn all(&self) -> &[Notice] {
        &self.0
    }

    pub fn notify(&mut self, text: String) {
        self.notify_and_offer(text, None);
    }

    /// Says that a save has landed. The screen is spared where, and how fast.
    pub(super) fn notify_of_reload(
        &mut self,
        saved: &SavedFiles,
        landing_text: &str,
        details: &str,
        offer: Option<Offer>,
    ) {
        self.notify_and_offer(saved.reload_message(landing_text) + details, offer);
        if let Some(notice) = self.0.last_mut() {
            let names: Vec<_> =
                saved.names.iter().take(3).filter_map(|name| name.rsplit('/').next()).collect();
            notice.brief = format!("Reloaded {}{details}", names.join(", "));
        }
    }

    /// The terminal has no buttons, so it gets the console's command.
    pub(super) fn notify_and_offer(&mut self, text: String, offer: Option<Offer>) {
        let hint = offer.as_ref().and_then(|offer| match &offer.command {
            Command::Keep(Some(name)) => {
                Some(format!("; `keep {name}` holds it to the way that it really went"))
            }
            Command::Revisit => Some("; `revisit` goes there".to_owned()),
            _ => None,
        });
        terminal::note(&format!("{text}{}", hint.unwrap_or_default()));
        self.0.drain(..self.0.len().saturating_sub(MAX_KEPT - 1));
        let brief = text
            .get(..1)
            .filter(|_| !text.starts_with("scripts/"))
            .map_or(text.clone(), |first| first.to_uppercase() + &text[1..]);
        self.0.push(Notice { text, brief, at: Instant::now(), offer });
    }

    /// Takes the buttons off all notices, since what they offered is done or out of date.
    pub(super) fn clear_offers(&mut self) {
        for notice in &mut self.0 {
            notice.offer = None;
        }
    }
}
