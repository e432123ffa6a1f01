//! An element of a Tiled file, from either XML or JSON. Each element knows its file, for error messages.

use std::rc::Rc;

use glam::DVec2;

use crate::content::source::{parent, resolve};
use crate::content::{Color, Problem};

/// Numbers in a map are clamped to this magnitude.
const MAX_MAGNITUDE: f64 = 1e9;

pub struct SourceFile {
    pub file: String,
    pub text: Rc<str>,
}

pub struct Element {
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Rc<Element>>,
    pub text: String,
    pub source: Rc<SourceFile>,
    /// The element's byte offset in the file. The JSON parser does not provide offsets.
    pub byte: Option<usize>,
}

impl Element {
    pub fn new(tag: &str, source: &Rc<SourceFile>) -> Element {
        Element {
            tag: tag.to_owned(),
            attributes: Vec::new(),
            children: Vec::new(),
            text: String::new(),
            source: source.clone(),
            byte: None,
        }
    }

    /// An empty attribute counts as missing.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes
            .iter()
            .find(|(key, value)| key == name && !value.is_empty())
            .map(|(_, value)| &value[..])
    }

    pub fn string(&self, name: &str) -> String {
        self.get(name).unwrap_or_default().to_owned()
    }

    /// Depending on its version, Tiled calls this attribute `class` or `type`.
    pub fn class(&self) -> Option<&str> {
        self.get("class").or(self.get("type"))
    }

    pub fn all<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Rc<Element>> {
        self.children.iter().filter(move |child| child.tag == tag)
    }

    pub fn child(&self, tag: &str) -> Option<&Element> {
        self.children.iter().find(|child| child.tag == tag).map(|child| &**child)
    }

    /// Returns the element's name for messages, such as `object 3 "door" at 16, 32`.
    pub fn label(&self) -> String {
        let is_numbered = matches!(&self.tag[..], "object" | "tile");
        let parts = [
            Some(self.tag.clone()),
            self.get("id").filter(|_| is_numbered).map(str::to_owned),
            self.get("name").map(|name| format!("\"{name}\"")),
            self.get("x")
                .zip(self.get("y"))
                .filter(|_| self.tag == "object")
                .map(|(x, y)| format!("at {x}, {y}")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// Adds this element's file, line and label to a problem.
    pub fn locate(&self, problem: Problem) -> Problem {
        let message = format!("{}: {}", self.label(), problem.headline());
        let problem = Problem::in_file(&self.source.file, message).help(problem.help);
        match self.byte {
            Some(byte) => problem.at_byte(byte, &self.source.text),
            None => problem,
        }
    }

    pub fn error(&self, why: impl Into<String>) -> Problem {
        self.locate(Problem::new(why).advise("open it in Tiled, mend it there, and save it again."))
    }

    fn parsed<T>(
        &self,
        name: &str,
        kind: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, Problem> {
        let error = |text: &str| self.error(format!("{name} expects {kind}, got \"{text:.40}\""));
        self.get(name).map(|text| parse(text.trim()).ok_or_else(|| error(text))).transpose()
    }

    pub fn number(&self, name: &str, default: f64) -> Result<f64, Problem> {
        Ok(self.parsed(name, "a number", number)?.unwrap_or(default))
    }

    pub fn point(&self, [x, y]: [&str; 2], default: DVec2) -> Result<DVec2, Problem> {
        Ok(DVec2::new(self.number(x, default.x)?, self.number(y, default.y)?))
    }

    pub fn integer(&self, name: &str) -> Result<Option<u32>, Problem> {
        self.parsed(name, "a whole number", integer)
    }

    pub fn flag(&self, name: &str, default: bool) -> Result<bool, Problem> {
        Ok(self
            .one_of(name, &[("0", false), ("1", true), ("false", false), ("true", true)])?
            .unwrap_or(default))
    }

    pub fn one_of<T: Copy>(&self, name: &str, known: &[(&str, T)]) -> Result<Option<T>, Problem> {
        let kind = format!("one of {}", known.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(", "));
        self.parsed(name, &kind, |text| known.iter().find(|(word, _)| *word == text).map(|(_, meant)| *meant))
    }

    pub fn color(&self, name: &str) -> Result<Option<Color>, Problem> {
        self.parsed(name, "a colour such as #ff8800", color)
    }

    /// Resolves a path that is written in this element to a name in the game's folder.
    pub fn file(&self, written: &str) -> Result<String, Problem> {
        resolve(parent(&self.source.file), written).map_err(|problem| self.locate(problem))
    }
}

pub fn number(text: &str) -> Option<f64> {
    text.parse::<f64>()
        .ok()
        .map(|number| if number.is_finite() { number.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE) } else { 0.0 })
}

/// Accepts negative numbers, because some tools write a flipped tile's number as a signed integer.
pub fn integer(text: &str) -> Option<u32> {
    let is_integer =
        |number: &f64| number.fract() == 0.0 && (f64::from(i32::MIN)..=f64::from(u32::MAX)).contains(number);
    text.parse().ok().or_else(|| text.parse().ok().filter(is_integer).map(|number| number as i64 as u32))
}

/// Parses `#aarrggbb` or `#rrggbb`. The `#` is optional.
pub fn color(text: &str) -> Option<Color> {
    let digits = text.strip_prefix('#').unwrap_or(text);
    let [alpha, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    matches!(digits.len(), 6 | 8)
        .then(|| Color::from_bytes([red, green, blue, if digits.len() == 6 { 255 } else { alpha }]))
}
