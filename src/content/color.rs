//! Colours, and their conversions to and from text and bytes.

/// Red, green, blue and alpha from 0 to 1, in sRGB.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub [f64; 4]);

impl Color {
    pub const WHITE: Color = Color([1.0; 4]);
    pub const CLEAR: Color = Color([0.0; 4]);

    /// Parses any CSS colour: a name, `#rgb`, `#rrggbb`, `#rrggbbaa`, `rgb(…)` or `hsl(…)`.
    pub fn parse(text: &str) -> Option<Color> {
        let color = csscolorparser::parse(text).ok()?;
        // The parser also accepts hexadecimal without a `#`, which would turn a typo like "bed" into a
        // colour.
        let bare = text.chars().all(|character| character.is_ascii_hexdigit());
        (!bare).then(|| Color::from_bytes(color.to_rgba8()))
    }

    pub fn names() -> Vec<&'static str> {
        let mut names: Vec<_> = csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str()).collect();
        names.sort_unstable();
        names
    }

    pub fn from_bytes(bytes: [u8; 4]) -> Color {
        Color(bytes.map(|byte| f64::from(byte) / 255.0))
    }

    pub fn bytes(self) -> [u8; 4] {
        self.0.map(|part| (part * 255.0).round() as u8)
    }

    pub fn hex(self) -> String {
        let bytes = self.bytes();
        let shown = if bytes[3] == 255 { &bytes[..3] } else { &bytes[..] };
        shown.iter().fold("#".to_owned(), |text, byte| format!("{text}{byte:02x}"))
    }

    /// Returns whether dark text is easier to read on this colour than light text.
    pub fn is_light(self) -> bool {
        0.3 * self.0[0] + 0.59 * self.0[1] + 0.11 * self.0[2] > 0.55
    }

    pub fn tinted(self, tint: Color) -> Color {
        Color(std::array::from_fn(|part| self.0[part] * tint.0[part]))
    }

    pub fn faded(self, alpha: f64) -> Color {
        self.tinted(Color([1.0, 1.0, 1.0, alpha.clamp(0.0, 1.0)]))
    }
}
