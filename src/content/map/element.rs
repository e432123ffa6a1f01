//! An element of one of Tiled's files, whether that is XML or JSON. Each knows its file, so each error can name it.

use std::rc::Rc;

use glam::DVec2;

use crate::content::source::{parent, resolve};
use crate::content::{Color, Problem};

/// The largest size of any number in a map.
const LARGEST: f64 = 1e9;

pub struct Source {
    pub file: String,
    pub text: Rc<str>,
}

pub struct Element {
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Rc<Element>>,
    pub text: String,
    pub source: Rc<Source>,
    /// Where it begins. JSON's parser does not say.
    pub byte: Option<usize>,
}

impl Element {
    pub fn new(tag: &str, source: &Rc<Source>) -> Element {
        let (attributes, children, text) = Default::default();
        Element { tag: tag.to_owned(), attributes, children, text, source: source.clone(), byte: None }
    }

    /// An empty attribute counts as none.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes
            .iter()
            .find(|(key, value)| key == name && !value.is_empty())
            .map(|(_, value)| &value[..])
    }

    pub fn words(&self, name: &str) -> String {
        self.get(name).unwrap_or_default().to_owned()
    }

    /// Tiled has called it both.
    pub fn class(&self) -> Option<&str> {
        self.get("class").or(self.get("type"))
    }

    pub fn all<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Rc<Element>> {
        self.children.iter().filter(move |child| child.tag == tag)
    }

    pub fn child(&self, tag: &str) -> Option<&Element> {
        self.children.iter().find(|child| child.tag == tag).map(|child| &**child)
    }

    /// What a message calls it, such as `object 3 "door" at 16, 32`.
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

    /// Puts a problem at this element.
    pub fn blame(&self, problem: Problem) -> Problem {
        let message = format!("{}: {}", self.label(), problem.headline());
        let problem = Problem::in_file(&self.source.file, message).help(problem.help);
        match self.byte {
            Some(byte) => problem.at_byte(byte, &self.source.text),
            None => problem,
        }
    }

    pub fn refuse(&self, why: impl Into<String>) -> Problem {
        self.blame(Problem::new(why).advise("open it in Tiled, mend it there, and save it again."))
    }

    fn parsed<T>(
        &self,
        name: &str,
        kind: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, Problem> {
        let refuse = |text: &str| self.refuse(format!("{name} expects {kind}, got \"{text:.40}\""));
        self.get(name).map(|text| parse(text.trim()).ok_or_else(|| refuse(text))).transpose()
    }

    pub fn number(&self, name: &str, default: f64) -> Result<f64, Problem> {
        Ok(self.parsed(name, "a number", number)?.unwrap_or(default))
    }

    pub fn point(&self, [x, y]: [&str; 2], default: DVec2) -> Result<DVec2, Problem> {
        Ok(DVec2::new(self.number(x, default.x)?, self.number(y, default.y)?))
    }

    pub fn whole(&self, name: &str) -> Result<Option<u32>, Problem> {
        self.parsed(name, "a whole number", whole)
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

    /// A file that it names, as a name in the game's folder.
    pub fn file(&self, written: &str) -> Result<String, Problem> {
        resolve(parent(&self.source.file), written).map_err(|problem| self.blame(problem))
    }
}

pub fn number(text: &str) -> Option<f64> {
    text.parse::<f64>()
        .ok()
        .map(|number| if number.is_finite() { number.clamp(-LARGEST, LARGEST) } else { 0.0 })
}

/// Some tools write a tile with its flips as a negative number.
pub fn whole(text: &str) -> Option<u32> {
    let is_whole =
        |number: &f64| number.fract() == 0.0 && (f64::from(i32::MIN)..=f64::from(u32::MAX)).contains(number);
    text.parse().ok().or_else(|| text.parse().ok().filter(is_whole).map(|number| number as i64 as u32))
}

/// `#aarrggbb` or `#rrggbb`. The `#` may be left out.
pub fn color(text: &str) -> Option<Color> {
    let digits = text.strip_prefix('#').unwrap_or(text);
    let [alpha, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    matches!(digits.len(), 6 | 8)
        .then(|| Color::from_bytes([red, green, blue, if digits.len() == 6 { 255 } else { alpha }]))
}
