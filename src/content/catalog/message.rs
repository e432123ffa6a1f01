//! A text as a script gives it, with all that is needed to show it in any language.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Catalog;
use crate::content::RichText;

/// Values are no longer filled in once a text has grown to this length.
const MAX_FILLED_BYTES: usize = 1 << 20;

#[derive(Clone, Default)]
pub struct Message {
    pub text: Rc<str>,
    pub context: Option<Rc<str>>,
    /// The text for any `count` but 1.
    pub plural: Option<Rc<str>>,
    pub count: Option<f64>,
    pub values: BTreeMap<String, Rc<str>>,
}

/// Returns the name in each `{name}`.
pub fn placeholders_in(text: &str) -> impl Iterator<Item = &str> {
    let names = text.split('{').skip(1).filter_map(|part| Some(part.split_once('}')?.0));
    names.filter(|name| !name.is_empty())
}

impl Message {
    pub fn of(text: Rc<str>) -> Message {
        Message { text, ..Message::default() }
    }

    /// Returns the translation, or else the script's own text, with nothing filled in.
    fn template<'a>(&'a self, catalog: Option<&'a Catalog>) -> &'a str {
        let own = self.plural.as_ref().filter(|_| self.count.is_some_and(|count| count.abs() != 1.0));
        let translation =
            catalog.and_then(|it| it.translation(self.context.as_deref(), &self.text, self.count));
        translation.unwrap_or(own.unwrap_or(&self.text))
    }

    /// Appends a text, with each `{name}` replaced that has a value. Values are not scanned again.
    fn append_filled(&self, filled: &mut String, text: &str) {
        let mut parts = text.split('{');
        filled.extend(parts.next());
        for part in parts {
            let value = part.split_once('}').and_then(|(name, rest)| Some((self.values.get(name)?, rest)));
            match value.filter(|_| filled.len() < MAX_FILLED_BYTES) {
                Some((value, rest)) => filled.extend([value, rest]),
                None => filled.extend(["{", part]),
            }
        }
    }

    /// Returns the text in a catalog's language, with its values and with any markup left in it.
    pub fn translated(&self, catalog: Option<&Catalog>) -> String {
        let mut filled = String::new();
        self.append_filled(&mut filled, self.template(catalog));
        filled
    }

    /// Like `translated`, with the markup parsed. Brackets in a value stay text.
    pub fn marked_up(&self, catalog: Option<&Catalog>) -> RichText {
        RichText::parse(self.template(catalog), |filled, piece| self.append_filled(filled, piece))
    }
}
