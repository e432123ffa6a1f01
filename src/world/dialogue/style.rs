//! The style of dialogue. A field that is not set takes its default from the `Look`.

use std::rc::Rc;

use crate::content::{Color, Sheet};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Look {
    #[default]
    Bubble,
    Box,
}

#[derive(Clone)]
pub enum Background {
    Color(Color),
    Image(Rc<Sheet>),
}

#[derive(Clone, Default)]
pub struct Style {
    pub look: Look,
    /// Font files, which are tried in turn for each character.
    pub fonts: Vec<Rc<str>>,
    pub text_size: Option<f64>,
    pub color: Option<Color>,
    pub background: Option<Background>,
    /// Pixels at each edge of the background's image that do not stretch.
    pub border: f64,
    /// How many letters appear per second. With 0, they all appear at once.
    pub letters: f64,
    /// The sound file that plays as the letters appear.
    pub sound: Option<Rc<str>>,
}
