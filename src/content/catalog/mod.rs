//! A language's translations, from a gettext `.po` file.

mod message;
mod plural;
mod po;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

pub use message::{Message, placeholders_in};
pub use po::{Entry, encoding_of, quoted};

use super::Problem;
use plural::PluralRule;

#[derive(Default)]
pub struct Catalog {
    /// In the file's order, without the header.
    pub entries: Vec<Entry>,
    /// The index of each entry, by its context and text.
    indices: FxHashMap<(Option<String>, String), usize>,
    /// `None` if the header has no rule that can be read.
    pub rule: Option<PluralRule>,
}

impl Catalog {
    pub fn parse(file: &str, text: &str) -> Result<Catalog, Problem> {
        let mut entries = po::parse(text).map_err(|(at, why)| {
            Problem::in_file(file, format!("cannot read these translations: {why}"))
                .at_byte(at, text)
                .advise("each entry is msgid \"the text\", and on the next line msgstr \"its translation\".")
        })?;
        let headers = entries.extract_if(.., |entry| entry.text.is_empty() && entry.context.is_none());
        let headers: Vec<String> = headers.flat_map(|header| header.translations).collect();
        let rule = headers
            .iter()
            .flat_map(|header| header.lines())
            .find_map(|line| line.strip_prefix("Plural-Forms:"));
        let keys = entries.iter().map(|entry| (entry.context.clone(), entry.text.clone()));
        Ok(Catalog { indices: keys.zip(0..).collect(), rule: rule.and_then(PluralRule::parse), entries })
    }

    pub fn entry(&self, context: Option<&str>, text: &str) -> Option<&Entry> {
        Some(&self.entries[*self.indices.get(&(context.map(str::to_owned), text.to_owned()))?])
    }

    /// Returns `None` if the entry is missing, fuzzy or empty.
    fn translation(&self, context: Option<&str>, text: &str, count: Option<f64>) -> Option<&str> {
        let entry = self.entry(context, text).filter(|entry| !entry.is_fuzzy)?;
        let count = count.filter(|_| entry.plural.is_some());
        let form =
            count.map_or(0, |count| self.rule.as_ref().unwrap_or(&PluralRule::default()).form_for(count));
        entry.translations.get(form).map(String::as_str).filter(|translation| !translation.is_empty())
    }
}
