//! Parses the game's settings from `retake.toml`.

use std::ops::{Range, RangeInclusive};

use glam::DVec2;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{
    Bindings, File, Files, Key, MAX_PLAYERS, Player, Problem, SETTINGS, did_you_mean, portable_name,
};

const NAMES: [&str; 10] =
    ["title", "id", "size", "fullscreen", "rate", "seed", "scene", "input", "players", "playtest"];

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub title: String,
    /// The name of an exported game's folder inside the user's data folder.
    pub id: Option<String>,
    pub size: DVec2,
    pub fullscreen: bool,
    pub rate: f64,
    /// With `None`, each launch picks a random seed.
    pub seed: Option<i64>,
    pub scene: String,
    /// The tables `[input]` and `[players.N]`.
    pub input: Bindings,
    /// The name of the entity that a playtest keeps on its recorded path when an edit changes the past.
    pub keep: Option<String>,
}

impl Default for Settings {
    fn default() -> Settings {
        let size = DVec2::new(960.0, 540.0);
        Settings {
            title: "Retake".into(),
            id: None,
            size,
            fullscreen: false,
            rate: 60.0,
            seed: Some(0),
            scene: "main".into(),
            input: Bindings::default(),
            keep: None,
        }
    }
}

fn integer(value: &DeValue) -> Option<i64> {
    value.as_integer().and_then(|it| i64::from_str_radix(it.as_str(), it.radix()).ok())
}

fn number(value: &DeValue, range: RangeInclusive<f64>) -> Option<f64> {
    let number = integer(value).map(|it| it as f64).or_else(|| value.as_float()?.as_str().parse().ok());
    number.filter(|number| range.contains(number))
}

fn size(value: &DeValue) -> Option<DVec2> {
    let [width, height] = &value.as_array()?[..] else { return None };
    Some(DVec2::new(number(width.get_ref(), 1.0..=8192.0)?, number(height.get_ref(), 1.0..=8192.0)?).round())
}

/// Reads a table of names and their keys. `text` is the whole file.
fn read_bindings(
    bindings: &mut Bindings,
    player: Player,
    table: &Spanned<DeValue>,
    text: &str,
) -> Result<(), Problem> {
    let at = |span: Range<usize>, message| Problem::in_file(SETTINGS, message).at_byte(span.start, text);
    let names = table.get_ref().as_table().ok_or_else(|| {
        let owner =
            if player == Player::ANY { "input".to_owned() } else { format!("players.{}", player.number()) };
        at(
            table.span(),
            format!("{owner} expects a table of names and their keys, got {}", &text[table.span()]),
        )
    })?;
    for (name, keys) in names {
        let listed = keys.get_ref().as_array().map_or(std::slice::from_ref(keys), |list| &list[..]);
        let keys = listed.iter().map(|key| {
            let written = &text[key.span()];
            let name = key.get_ref().as_str().unwrap_or(written);
            Key::named(name).ok_or_else(|| {
                at(key.span(), format!("there is no key {written}")).help(did_you_mean(
                    name,
                    "keys",
                    Key::names(),
                ))
            })
        });
        bindings.set(player, name.get_ref(), keys.collect::<Result<_, _>>()?);
    }
    Ok(())
}

/// Names a character that cannot be seen, if the faulty line has one outside its text and comments.
fn syntax_error(text: &str, error: &toml::de::Error) -> Problem {
    let at = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
    let line = text[text[..at].rfind('\n').map_or(0, |end| end + 1)..].lines().next().unwrap_or_default();
    let code = line.split('"').step_by(2).flat_map(str::chars).take_while(|character| *character != '#');
    let unseen = code
        .filter(|it| !it.is_ascii())
        .find(|it| it.is_whitespace() || matches!(it, '\u{200b}' | '\u{feff}'));
    let Some(unseen) = unseen else { return Problem::in_file(SETTINGS, error.message()).at_byte(at, text) };
    let name = if matches!(unseen, '\u{a0}' | '\u{202f}') { "a no-break space" } else { "an unusual space" };
    Problem::in_file(SETTINGS, format!("this line has {name} (U+{:04X})", u32::from(unseen)))
        .at_byte(at, text)
        .advise("type an ordinary space in its place.")
}

impl Settings {
    pub const RATES: RangeInclusive<f64> = 1.0..=1000.0;

    pub fn read(files: &Files) -> Result<Settings, Problem> {
        let mut settings = Settings::default();
        if files.get(SETTINGS) == File::Missing {
            return Ok(settings);
        }
        let text = files.text(SETTINGS)?;
        let at = |span: Range<usize>, message: String| {
            Problem::in_file(SETTINGS, message).at_byte(span.start, &text)
        };
        let table = DeTable::parse(&text).map_err(|error| syntax_error(&text, &error))?;
        for (key, spanned) in table.get_ref() {
            let name = &key.get_ref()[..];
            let value = spanned.get_ref();
            let expects = |what: &str| {
                at(spanned.span(), format!("{name} expects {what}, got {}", &text[spanned.span()]))
            };
            let string = || value.as_str().map(str::to_owned).ok_or_else(|| expects("text in quotes"));
            match name {
                "title" => settings.title = string()?,
                "scene" => settings.scene = string()?,
                "size" => {
                    settings.size =
                        size(value).ok_or_else(|| expects("[width, height], each from 1 to 8192"))?
                }
                "rate" => {
                    settings.rate =
                        number(value, Self::RATES).ok_or_else(|| expects("a number from 1 to 1000"))?
                }
                "id" => {
                    let id = portable_name(&string()?).map_err(|why| at(spanned.span(), format!("id {why}")));
                    settings.id = Some(id?);
                }
                "fullscreen" => {
                    settings.fullscreen = value.as_bool().ok_or_else(|| expects("true or false"))?
                }
                "seed" if value.as_str() == Some("random") => settings.seed = None,
                "seed" => {
                    settings.seed =
                        Some(integer(value).ok_or_else(|| expects("a whole number or \"random\""))?)
                }
                "input" => read_bindings(&mut settings.input, Player::ANY, spanned, &text)?,
                "players" => {
                    for (number, names) in
                        value.as_table().ok_or_else(|| expects("tables such as [players.2]"))?
                    {
                        let unknown =
                            format!("there is no player {number}; players count from 1 to {MAX_PLAYERS}");
                        let player = number.get_ref().parse().ok().and_then(Player::numbered);
                        let player = player.ok_or_else(|| at(number.span(), unknown))?;
                        read_bindings(&mut settings.input, player, names, &text)?;
                    }
                }
                "playtest" => {
                    for (key, name) in value.as_table().ok_or_else(|| expects("a table"))? {
                        if key.get_ref() != "keep" {
                            let problem = at(key.span(), format!("[playtest] has no setting \"{key}\""));
                            return Err(problem.help(did_you_mean(key.get_ref(), "settings", ["keep"])));
                        }
                        let wrong_type =
                            format!("keep expects an entity's name in quotes, got {}", &text[name.span()]);
                        settings.keep =
                            Some(name.get_ref().as_str().ok_or_else(|| at(name.span(), wrong_type))?.into());
                    }
                }
                _ => {
                    let problem = at(key.span(), format!("there is no setting \"{name}\""));
                    return Err(problem.help(did_you_mean(name, "settings", NAMES)));
                }
            }
        }
        Ok(settings)
    }
}
