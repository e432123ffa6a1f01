//! Parses a gettext `.po` file. As for `msgfmt`, it is a list of keywords and strings, in which line breaks mean
//! nothing.

use encoding_rs::{Encoding, UTF_8};

#[derive(Debug, Default, PartialEq)]
pub struct Entry {
    pub context: Option<String>,
    pub text: String,
    pub plural: Option<String>,
    /// One for each plural form.
    pub translations: Vec<String>,
    pub is_fuzzy: bool,
    /// The byte offset of the entry's `msgid`.
    pub at: usize,
}

/// A byte offset and a message.
pub type Error = (usize, String);

/// Returns the encoding that a file's header declares. It is UTF-8 for a template, whose charset is a placeholder.
pub fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    let declared = || {
        let header = &bytes[memchr::memmem::find(bytes, b"Content-Type:")?..];
        let label = &header[memchr::memmem::find(header, b"charset=")? + "charset=".len()..];
        let label = label.split(|byte| b"\\\" ;".contains(byte)).next()?;
        match &label.to_ascii_uppercase()[..] {
            b"CP932" => Some(encoding_rs::SHIFT_JIS),
            b"CP936" => Some(encoding_rs::GBK),
            b"CP949" => Some(encoding_rs::EUC_KR),
            b"CP950" => Some(encoding_rs::BIG5),
            b"CP874" => Some(encoding_rs::WINDOWS_874),
            _ => Encoding::for_label(label),
        }
    };
    declared().map_or(UTF_8, Encoding::output_encoding)
}

struct Parser<'a> {
    file: &'a str,
    rest: &'a str,
    /// The encoding of escaped bytes.
    encoding: &'static Encoding,
    /// Whether the comments before the next entry have flagged it as fuzzy.
    is_fuzzy: bool,
}

impl Parser<'_> {
    fn at(&self) -> usize {
        self.file.len() - self.rest.len()
    }

    /// Skips spaces and comments, which include obsolete entries.
    fn skip(&mut self) {
        loop {
            self.rest = self.rest.trim_start();
            let Some(comment) = self.rest.strip_prefix('#') else { return };
            let (comment, rest) = comment.split_once('\n').unwrap_or((comment, ""));
            self.is_fuzzy |= comment.starts_with([',', '!'])
                && comment[1..].split([',', ' ', '\r']).any(|it| it == "fuzzy");
            self.is_fuzzy &= !comment.starts_with('~');
            self.rest = rest;
        }
    }

    fn eat(&mut self, word: &str) -> bool {
        self.skip();
        self.rest.strip_prefix(word).inspect(|rest| self.rest = rest).is_some()
    }

    /// Reads up to `max` digits, as one byte.
    fn escaped_byte(&mut self, radix: u32, max: usize) -> Option<u8> {
        let digits = self.rest.chars().take(max).map_while(|digit| digit.to_digit(radix));
        let (count, value) =
            digits.fold((0, 0u32), |(count, value), digit| (count + 1, value.wrapping_mul(radix) | digit));
        self.rest = &self.rest[count..];
        (count > 0).then_some(value as u8)
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> Result<u8, Error> {
        const NAMED: [(char, u8); 9] = [
            ('n', b'\n'),
            ('t', b'\t'),
            ('r', b'\r'),
            ('a', 7),
            ('b', 8),
            ('f', 12),
            ('v', 11),
            ('\\', b'\\'),
            ('"', b'"'),
        ];
        let unknown = (self.at(), "this backslash begins no escape; write two for a backslash".to_owned());
        if let Some((_, byte)) = NAMED.iter().find(|(name, _)| self.rest.starts_with(*name)) {
            self.rest = &self.rest[1..];
            return Ok(*byte);
        }
        let is_hex = self.rest.strip_prefix('x').inspect(|rest| self.rest = rest).is_some();
        if is_hex { self.escaped_byte(16, usize::MAX) } else { self.escaped_byte(8, 3) }.ok_or(unknown)
    }

    /// Reads one or more strings, and joins them.
    fn strings(&mut self, keyword: &str) -> Result<String, Error> {
        let after_keyword = self.at();
        let mut text = String::new();
        // One character's escaped bytes may be spread over several strings.
        let mut escaped = Vec::new();
        let mut count = 0;
        while self.eat("\"") {
            count += 1;
            loop {
                let end =
                    self.rest.find(['"', '\\', '\n']).filter(|end| !self.rest[*end..].starts_with('\n'));
                let (plain, rest) =
                    self.rest.split_at(end.ok_or((self.at(), "this text has no closing quote".to_owned()))?);
                if !plain.is_empty() {
                    text.extend([
                        &self.encoding.decode_without_bom_handling(&std::mem::take(&mut escaped)).0,
                        plain,
                    ]);
                }
                self.rest = &rest[1..];
                if rest.starts_with('"') {
                    break;
                }
                match self.rest.strip_prefix('\n').or(self.rest.strip_prefix("\r\n")) {
                    Some(next_line) => self.rest = next_line,
                    None => escaped.push(self.escape()?),
                }
            }
        }
        text.push_str(&self.encoding.decode_without_bom_handling(&escaped).0);
        if count > 0 { Ok(text) } else { Err((after_keyword, format!("{keyword} needs a text in quotes"))) }
    }

    fn optional(&mut self, keyword: &str) -> Result<Option<String>, Error> {
        self.eat(keyword).then(|| self.strings(keyword)).transpose()
    }

    fn unexpected(&self, wanted: &str, entry_at: usize) -> Error {
        let line_so_far = self.file[..self.at()].rsplit('\n').next().unwrap_or_default();
        match self.rest.starts_with("msg") || self.rest.is_empty() {
            true => (entry_at, format!("this entry has no {wanted}")),
            false if line_so_far.contains('"') => {
                (self.at(), "a quote inside a text needs a backslash before it".to_owned())
            }
            false => (self.at(), "this line does not belong here".to_owned()),
        }
    }

    fn entry(&mut self) -> Result<Entry, Error> {
        let is_fuzzy = std::mem::take(&mut self.is_fuzzy);
        let context = self.optional("msgctxt")?;
        let at = self.at();
        let text = self.optional("msgid")?.ok_or_else(|| self.unexpected("msgid", at))?;
        let plural = self.optional("msgid_plural")?;
        let mut translations = Vec::new();
        while (plural.is_some() || translations.is_empty()) && self.eat("msgstr") {
            if self.eat("[") {
                self.skip();
                self.rest = self.rest.trim_start_matches(|digit: char| digit.is_ascii_digit());
                self.eat("]");
            }
            translations.push(self.strings("msgstr")?);
        }
        if translations.is_empty() {
            return Err(self.unexpected("msgstr", at));
        }
        Ok(Entry { context, text, plural, translations, is_fuzzy, at })
    }
}

pub fn parse(file: &str) -> Result<Vec<Entry>, Error> {
    let mut parser = Parser { file, rest: file, encoding: encoding_of(file.as_bytes()), is_fuzzy: false };
    let mut entries = Vec::new();
    loop {
        if parser.optional("domain")?.is_some() {
            continue;
        }
        if parser.rest.is_empty() {
            return Ok(entries);
        }
        entries.push(parser.entry()?);
    }
}

/// Writes a text as a quoted string.
pub fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' => format!("\\{character}"),
        '\n' => "\\n".to_owned(),
        '\t' => "\\t".to_owned(),
        '\r' => "\\r".to_owned(),
        '\0'..' ' => format!("\\{:03o}", u32::from(character)),
        _ => character.to_string(),
    });
    format!("\"{}\"", String::from_iter(escaped))
}
