//! Parses the markup in lines and options, such as `[b]bold[/b]`.

use std::ops::Range;
use std::rc::Rc;

use crate::content::Color;

/// No tag is longer than this, so a search for its end can stop there.
const MAX_TAG_BYTES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextStyle {
    pub is_bold: bool,
    pub is_italic: bool,
    pub waves: bool,
    pub shakes: bool,
    pub color: Option<Color>,
    /// A factor on the rate at which letters appear.
    pub speed: f64,
}

impl TextStyle {
    pub const PLAIN: TextStyle =
        TextStyle { is_bold: false, is_italic: false, waves: false, shakes: false, color: None, speed: 1.0 };
}

/// A stretch of text in one style. It is empty only if a pause ends the text.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub bytes: Range<usize>,
    pub style: TextStyle,
    /// The seconds to wait before the span's first letter appears.
    pub pause: f64,
}

/// A text without its markup, and spans that cover it in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RichText {
    pub text: Rc<str>,
    pub spans: Rc<[Span]>,
}

#[derive(Clone, Copy)]
enum Tag<'a> {
    /// Each opening tag has its name.
    Flag(&'a str),
    Color(Color),
    Speed(f64),
    Pause(f64),
    Close(&'a str),
}

const FLAGS: [&str; 4] = ["b", "i", "wave", "shake"];

impl<'a> Tag<'a> {
    /// Parses the tag that `text` begins with, and returns it with its length.
    fn at_start_of(text: &'a str) -> Option<(Tag<'a>, usize)> {
        let (inside, _) =
            text[..text.floor_char_boundary(MAX_TAG_BYTES)].strip_prefix('[')?.split_once(']')?;
        let number = |value: &str, min: f64| value.trim().parse().ok().filter(|it| (min..=1e6).contains(it));
        let tag = match (inside.split_once('='), inside.strip_prefix('/')) {
            (Some(("color", value)), _) => Tag::Color(Color::parse(value.trim())?),
            (Some(("speed", value)), _) => Tag::Speed(number(value, 1e-3)?),
            (Some(("pause", value)), _) => Tag::Pause(number(value, 0.0)?),
            (_, Some(name)) if FLAGS.contains(&name) || name == "color" || name == "speed" => {
                Tag::Close(name)
            }
            _ if FLAGS.contains(&inside) => Tag::Flag(inside),
            _ => return None,
        };
        Some((tag, inside.len() + 2))
    }

    fn name(self) -> &'a str {
        match self {
            Tag::Flag(name) | Tag::Close(name) => name,
            Tag::Color(_) => "color",
            Tag::Speed(_) => "speed",
            Tag::Pause(_) => "pause",
        }
    }

    fn apply(self, style: TextStyle) -> TextStyle {
        match self {
            Tag::Flag("b") => TextStyle { is_bold: true, ..style },
            Tag::Flag("i") => TextStyle { is_italic: true, ..style },
            Tag::Flag("wave") => TextStyle { waves: true, ..style },
            Tag::Flag(_) => TextStyle { shakes: true, ..style },
            Tag::Color(color) => TextStyle { color: Some(color), ..style },
            Tag::Speed(speed) => TextStyle { speed, ..style },
            Tag::Pause(_) | Tag::Close(_) => style,
        }
    }
}

/// Splits a text into pieces, each with the tag that follows it. A backslash before a tag makes it text.
fn pieces(mut rest: &str) -> impl Iterator<Item = (&str, Option<(Tag<'_>, &str)>)> {
    let mut skipped = 0;
    std::iter::from_fn(move || {
        let text = Some(rest).filter(|text| !text.is_empty())?;
        let mut brackets = text.match_indices('[').skip(std::mem::take(&mut skipped));
        let Some((at, (tag, length))) =
            brackets.find_map(|(at, _)| Some((at, Tag::at_start_of(&text[at..])?)))
        else {
            return Some((std::mem::take(&mut rest), None));
        };
        if let Some(before) = text[..at].strip_suffix('\\') {
            rest = &text[at..];
            skipped = 1;
            return Some((before, None));
        }
        rest = &text[at + length..];
        Some((&text[..at], Some((tag, &text[at..at + length]))))
    })
}

/// Returns the tags in a text without their values, such as `[color]` and `[/b]`.
pub fn tags_in(text: &str) -> impl Iterator<Item = String> {
    let name = |tag: Tag| format!("[{}{}]", if matches!(tag, Tag::Close(_)) { "/" } else { "" }, tag.name());
    pieces(text).filter_map(move |(_, tag)| Some(name(tag?.0)))
}

impl From<&str> for RichText {
    /// Takes a text as it is, with no markup.
    fn from(text: &str) -> RichText {
        RichText {
            text: text.into(),
            spans: Rc::new([Span { bytes: 0..text.len(), style: TextStyle::PLAIN, pause: 0.0 }]),
        }
    }
}

impl RichText {
    /// `append` adds each piece between two tags to the result, and may fill in values as it does so. A tag that is
    /// never closed lasts to the end, and a closing tag that closes nothing is text.
    pub fn parse(marked_up: &str, mut append: impl FnMut(&mut String, &str)) -> RichText {
        let mut text = String::new();
        let mut spans = Vec::<Span>::new();
        let mut open = Vec::<Tag>::new();
        let mut pause = 0.0;
        for (piece, tag) in pieces(marked_up) {
            let start = text.len();
            let style = open.iter().fold(TextStyle::PLAIN, |style, tag| tag.apply(style));
            append(&mut text, piece);
            let mut next_pause = 0.0;
            match tag {
                Some((Tag::Pause(seconds), _)) => next_pause = seconds,
                Some((Tag::Close(name), written)) => match open.iter().rposition(|tag| tag.name() == name) {
                    Some(index) => _ = open.remove(index),
                    None => text.push_str(written),
                },
                Some((tag, _)) => open.push(tag),
                None => {}
            }
            match spans.last_mut() {
                _ if text.len() == start => {}
                Some(last) if last.style == style && pause == 0.0 => last.bytes.end = text.len(),
                _ => spans.push(Span { bytes: start..text.len(), style, pause: std::mem::take(&mut pause) }),
            }
            pause += next_pause;
        }
        spans.extend((pause > 0.0).then_some(Span {
            bytes: text.len()..text.len(),
            style: TextStyle::PLAIN,
            pause,
        }));
        RichText { text: text.into(), spans: spans.into() }
    }

    pub fn style_at(&self, byte: usize) -> TextStyle {
        let index = self.spans.partition_point(|span| span.bytes.end <= byte);
        self.spans.get(index).map_or(TextStyle::PLAIN, |span| span.style)
    }

    pub fn slice(&self, bytes: Range<usize>) -> RichText {
        if bytes.len() == self.text.len() {
            return self.clone();
        }
        let inside = |at: usize| at.clamp(bytes.start, bytes.end) - bytes.start;
        let spans = self
            .spans
            .iter()
            .map(|span| Span { bytes: inside(span.bytes.start)..inside(span.bytes.end), ..*span });
        RichText {
            text: self.text[bytes.clone()].into(),
            spans: spans.filter(|span| !span.bytes.is_empty()).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> RichText {
        RichText::parse(text, String::push_str)
    }

    #[test]
    fn tags_may_overlap_and_an_unclosed_tag_lasts_to_the_end() {
        let rich = parse("a[b]b[i]c[/b]d[color=red]e[color=blue]f[/color]g");
        let styles =
            (0..7).map(|at| rich.style_at(at)).map(|it| (it.is_bold, it.is_italic, it.color.map(Color::hex)));
        let [red, blue] = ["#ff0000", "#0000ff"].map(|hex| Some(hex.to_owned()));
        let expected = [
            (false, false, None),
            (true, false, None),
            (true, true, None),
            (false, true, None),
            (false, true, red.clone()),
            (false, true, blue),
            (false, true, red),
        ];
        assert_eq!((&*rich.text, Vec::from_iter(styles)), ("abcdefg", expected.to_vec()));
    }

    #[test]
    fn any_other_bracket_is_text() {
        for text in [
            "[Leave]",
            "a[/b]",
            "[color=nope]x",
            "[speed=0]",
            "[pause=nan]",
            "[pause]",
            "[B]",
            "[[",
            "é[",
            "\\[x]",
        ] {
            assert_eq!(parse(text), text.into());
        }
        assert_eq!(parse("\\[b]x"), "[b]x".into());
    }

    #[test]
    fn pauses_add_up_and_belong_to_what_follows() {
        let rich = parse("a[pause=1][b][pause=0.5]b[pause=2]");
        assert_eq!(
            Vec::from_iter(rich.spans.iter().map(|it| (it.bytes.clone(), it.pause))),
            [(0..1, 0.0), (1..2, 1.5), (2..2, 2.0)]
        );
    }
}
