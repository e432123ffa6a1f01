//! Messages for the author, in the terminal and on the screen, and the commands that they offer.

use std::time::Instant;

use super::Command;
use super::disk::SavedFiles;
use crate::system::terminal;

const MAX_KEPT: usize = 8;

pub struct Notice {
    /// `text` is for the terminal, and `brief` is the shorter form for the screen.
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

/// The latest notices, oldest first.
#[derive(Default)]
pub struct Notices(Vec<Notice>);

impl Notices {
    pub fn all(&self) -> &[Notice] {
        &self.0
    }

    pub fn notify(&mut self, text: String) {
        self.notify_and_offer(text, None);
    }

    /// Reports that saved files have landed.
    /// The text on the screen leaves out where they landed and how long that took.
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

    /// The terminal has no buttons, so its text names the console command instead.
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

    /// Removes the buttons from all notices, since their offers are done or out of date.
    pub(super) fn clear_offers(&mut self) {
        for notice in &mut self.0 {
            notice.offer = None;
        }
    }
}
