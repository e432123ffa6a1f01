//! Finds the lines that no take showed, and the options that none picked.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Unseen;
use crate::lua::Site;
use crate::syntax::{FoundText, TextKind};
use crate::world::LocalizedText;

/// A file, and the first and the last line on which a call's texts may be.
type CallLines = (String, usize, usize);

/// For each text as the script wrote it, the calls that showed it.
#[derive(Default)]
pub struct Seen(BTreeMap<Rc<str>, BTreeSet<Option<CallLines>>>);

impl Seen {
    /// `count` is the number of texts in the call, each of which may have a line of its own.
    pub fn add(&mut self, text: &LocalizedText, site: Option<&Site>, count: usize) {
        let lines = site.map(|site| (site.file.clone(), site.line as usize, site.line as usize + count));
        self.0.entry(text.message.text.clone()).or_default().insert(lines);
    }

    /// A text that is in several places counts as seen in the place that is in the call. If none is, as when a helper
    /// makes the call, it counts as seen in all of them.
    pub fn unseen(&self, texts: &[FoundText]) -> Vec<Unseen> {
        let mut places = BTreeMap::<&str, BTreeSet<(&str, usize)>>::new();
        for found in texts.iter().filter(|found| found.kind != TextKind::Other) {
            places.entry(&found.text).or_default().insert((&found.file, found.line));
        }
        let mut unseen = Vec::new();
        for (text, places) in places {
            let mut left = places.clone();
            for call in self.0.get(text).into_iter().flatten() {
                let is_in_call = |(file, line): &&(&str, usize)| {
                    call.as_ref()
                        .is_some_and(|(called, first, last)| called == file && (first..=last).contains(&line))
                };
                match places.iter().find(is_in_call) {
                    Some(place) => _ = left.remove(place),
                    None => left.clear(),
                }
            }
            unseen.extend(left.into_iter().map(|(file, line)| Unseen {
                file: file.to_owned(),
                line,
                text: text.to_owned(),
            }));
        }
        unseen.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        unseen
    }
}
