//! `say`, `choose` and the module `retake.dialogue`.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{NOTHING, one};
use crate::content::FileKind;
use crate::lua::{Lua, Native, Table};
use crate::script::Host;
use crate::script::objects::{DIALOGUE, dialogue};
use crate::script::values::errors::{Answer, Stop, misuse};
use crate::script::values::read::Arg;
use crate::space::Bounds;
use crate::world::{Background, ChoiceOption, Cue, CueKind, EntityId, Line, Look, Style};

pub const GLOBALS: &[Native<Host>] = &[Native("choose", choose)];
pub const METHODS: &[Native<Host>] = &[Native("say", |host, lua| line(host, lua, Some(lua.this_entity()?)))];
pub static MODULE: &[Native<Host>] = &[
    Native("dialogue.style", set_style),
    Native("dialogue.caption", |host, lua| line(host, lua, None)),
    Native("dialogue.draw", draw),
    Native("dialogue.translate", translate),
];

const MOST_OPTIONS: i64 = 100;
const MOST_FONTS: usize = 16;

pub fn install(host: &Host, lua: &Lua) {
    static BIND: Native<Host> = Native("bind", bind);
    let bundled = lua.push_ref(&host.bundled).table().expect("it is made a table");
    let module = lua.push_table();
    for native in MODULE {
        module.set(native.0.trim_start_matches("dialogue."), lua.push_native(native, None));
    }
    bundled.set(DIALOGUE, module.0);
    bundled.set("bind", lua.push_native(&BIND, None));
}

/// Changes a part that is named. `false` gives it back what it is at first.
fn change<'a, T: Default>(
    part: &mut T,
    arg: Arg<'a>,
    read: impl FnOnce(Arg<'a>) -> Result<T, Stop>,
) -> Result<(), Stop> {
    if !arg.value.is_nil() {
        *part = arg.unless_off(read)?.unwrap_or_default();
    }
    Ok(())
}

fn background(host: &mut Host, arg: Arg) -> Result<Background, Stop> {
    match arg.value.text().filter(|name| FileKind::of(name).is_some()) {
        Some(name) => Ok(Background::Image(host.assets.sprite(&name)?)),
        None => arg.color().map(Background::Color),
    }
}

fn fonts(host: &mut Host, arg: Arg) -> Result<Vec<Rc<str>>, Stop> {
    let names = arg.names()?;
    if names.len() > MOST_FONTS {
        return Err(misuse(format!("expects at most {MOST_FONTS} fonts, got {}", names.len())));
    }
    names.iter().map(|name| Ok(host.assets.font(name)?.into())).collect()
}

/// The scene's style, with the changes that a table names.
fn restyled(host: &mut Host, changes: Arg) -> Result<Rc<Style>, Stop> {
    let [look, font, text_size, color, back, border, letters, sound] = changes.options([
        "look",
        "font",
        "text_size",
        "color",
        "background",
        "border",
        "letters",
        "sound",
    ])?;
    let mut style = Style::clone(host.objects.dialogue.style());
    change(&mut style.look, look, |it| it.one_of(&[("bubble", Look::Bubble), ("box", Look::Box)]))?;
    change(&mut style.fonts, font, |it| fonts(host, it))?;
    change(&mut style.text_size, text_size, |it| it.positive().map(Some))?;
    change(&mut style.color, color, |it| it.color().map(Some))?;
    change(&mut style.background, back, |it| background(host, it).map(Some))?;
    change(&mut style.border, border, Arg::amount)?;
    change(&mut style.letters, letters, Arg::amount)?;
    change(&mut style.sound, sound, |it| Ok(Some(host.assets.sound(&it.text()?)?.0.into())))?;
    Ok(Rc::new(style))
}

fn names_nothing(lua: &Lua) -> bool {
    lua.arg(1).is_nil()
        || lua.arg(1).plain_table().is_some_and(|table| lua.scope(|| table.first_key().is_nil()))
}

fn set_style(host: &mut Host, lua: &Lua) -> Answer {
    let style = if names_nothing(lua) { Rc::default() } else { restyled(host, lua.given(1, ""))? };
    host.objects.dialogue.set_style(&mut host.objects.modules, style);
    NOTHING
}

fn draw(host: &mut Host, lua: &Lua) -> Answer {
    let resets = names_nothing(lua);
    let given = lua.given(1, "").options(["line", "choice"])?;
    for (drawer, function) in host.objects.drawings.drawers(&mut host.objects.modules).into_iter().zip(given)
    {
        drawer.take_if(|_| resets);
        change(drawer, function, |it| Ok(Some(it.function()?.keep())))?;
    }
    NOTHING
}

fn line(host: &mut Host, lua: &Lua, speaker: Option<EntityId>) -> Answer {
    const OPTIONS: [&str; 4] = ["duration", "name", "portrait", "style"];
    let first = if speaker.is_some() { 2 } else { 1 };
    let text = lua.given(first, "");
    let options = lua.given(first + 1, "");
    let is_drawn = host.objects.drawings.draws_lines();
    let words = host.objects.dialogue.words(&host.world, &mut host.assets, text.words()?)?;
    // A game that draws its own lines may give them options of its own, and its own meaning to a portrait.
    let [duration, name, portrait, style] = match options.value.plain_table().filter(|_| is_drawn) {
        Some(table) => OPTIONS.map(|name| table.get(name).called(name)),
        None => options.options(OPTIONS)?,
    };
    let seconds = if duration.value.flag() == Some(false) {
        Some(f64::INFINITY)
    } else {
        duration.maybe(Arg::extent)?
    };
    let name =
        name.unless_off(|it| Ok(host.objects.dialogue.words(&host.world, &mut host.assets, it.words()?)?))?;
    let portrait =
        if is_drawn { None } else { portrait.unless_off(|it| Ok(host.assets.sprite(&it.text()?)?))? };
    let style =
        style.unless_off(|it| restyled(host, it))?.unwrap_or_else(|| host.objects.dialogue.style().clone());
    let line = Line {
        speaker,
        content: words,
        name,
        portrait,
        style,
        prompt: None,
        is_revealed: false,
        is_drawn_by_game: is_drawn,
    };
    dialogue::start_line(host, lua, line, seconds, options.value)?;
    one(lua.last())
}

fn offers(host: &mut Host, list: Table) -> Result<Vec<ChoiceOption>, Stop> {
    let mut count = 0;
    let mut offers = Vec::new();
    // An option that is nil, as `has_key and "Open"` may be, leaves a hole.
    list.each(|key, _| {
        key.called("an option's position").whole().map(|position| count = count.max(position))
    })?;
    if count > MOST_OPTIONS {
        return Err(misuse(format!("expects at most {MOST_OPTIONS} options, got {count}")));
    }
    for position in 1..=count {
        if let Some(text) = list.item(position).called("an option").unless_off(Arg::words)? {
            let position = position as u32;
            let words = host.objects.dialogue.words(&host.world, &mut host.assets, text)?;
            offers.push(ChoiceOption {
                position,
                content: words,
                rect: Bounds::default(),
                entities: Vec::new(),
            });
        }
    }
    if offers.is_empty() { Err(misuse("expects at least one option to offer, got none")) } else { Ok(offers) }
}

fn choose(host: &mut Host, lua: &Lua) -> Answer {
    let list = lua.given(1, "").table()?;
    let [duration, default] = lua.given(2, "").options(["duration", "default"])?;
    let seconds = duration.unless_off(Arg::extent)?.unwrap_or(f64::INFINITY);
    let offers = offers(host, list)?;
    dialogue::start_choice(host, lua, offers, seconds, default.value)?;
    one(lua.last())
}

fn bind(host: &mut Host, lua: &Lua) -> Answer {
    lua.arg(1).plain_table().ok_or_else(|| lua.not_a_method("a choice"))?;
    let position = lua.given(2, "the position").whole()?;
    let entity = lua.given(3, "").entity()?;
    if let Some(Cue { kind: CueKind::Choice(choice), .. }) =
        host.objects.drawings.cue_drawn_from(&mut host.world, lua.arg(1))
    {
        let option = choice.options.iter_mut().find(|option| i64::from(option.position) == position);
        let entities = &mut option
            .ok_or_else(|| lua.given(2, "").expected("the position of an option that is offered"))?
            .entities;
        if !entities.contains(&entity) {
            entities.push(entity);
        }
    }
    NOTHING
}

fn translate(host: &mut Host, lua: &Lua) -> Answer {
    let text = lua.given(1, "").words()?;
    let given = lua.given(2, "the values");
    let mut values = BTreeMap::new();
    if let Some(table) = given.maybe(|it| it.value.table().ok_or_else(|| it.expected("a table")))? {
        // Only what the text names need be text, so any table will do, such as `game.state`.
        table.for_each(|key, value| {
            let words =
                value.flag().map(|flag| flag.to_string().into()).or_else(|| value.called("").words().ok());
            values.extend(key.numeral().or_else(|| key.text()).zip(words));
        });
    }
    one(lua.push_text(&*host.objects.dialogue.translate(&host.world, &mut host.assets, text, &values)?))
}
