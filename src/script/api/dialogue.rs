//! Bindings for `say`, `choose` and the module `retake.dialogue`.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{RETURN_NOTHING, return_one};
use crate::content::{FileKind, Message};
use crate::lua::{Lua, Native, Table, Value};
use crate::script::Host;
use crate::script::objects::{DIALOGUE, dialogue};
use crate::script::values::errors::{NativeError, NativeResult, misuse};
use crate::script::values::read::Arg;
use crate::world::{Background, ChoiceOption, Cue, CueKind, EntityId, Line, LocalizedText, Look, Style};

pub const GLOBALS: &[Native<Host>] = &[Native("choose", choose)];
pub const METHODS: &[Native<Host>] = &[Native("say", |host, lua| line(host, lua, Some(lua.this_entity()?)))];
pub static MODULE: &[Native<Host>] = &[
    Native("dialogue.style", set_style),
    Native("dialogue.caption", |host, lua| line(host, lua, None)),
    Native("dialogue.draw", draw),
    Native("dialogue.translate", translate),
];

const MAX_OPTIONS: i64 = 100;
const MAX_FONTS: usize = 16;

pub fn install(host: &Host, lua: &Lua) {
    static BIND: Native<Host> = Native("bind", bind);
    let bundled = lua.push_ref(&host.bundled).table().expect("`bundled` is a table");
    super::add_module(host, lua, DIALOGUE, MODULE);
    bundled.set("bind", lua.push_native(&BIND, None));
}

/// Sets `setting` unless `arg` is nil. `false` resets the setting to its default.
fn set_if_given<'a, T: Default>(
    setting: &mut T,
    arg: Arg<'a>,
    read: impl FnOnce(Arg<'a>) -> Result<T, NativeError>,
) -> Result<(), NativeError> {
    if !arg.value.is_nil() {
        *setting = arg.if_truthy(read)?.unwrap_or_default();
    }
    Ok(())
}

fn background(host: &mut Host, arg: Arg) -> Result<Background, NativeError> {
    match arg.value.text().filter(|name| FileKind::of(name).is_some()) {
        Some(name) => Ok(Background::Image(host.assets.sprite(&name)?)),
        None => arg.color().map(Background::Color),
    }
}

fn fonts(host: &mut Host, arg: Arg) -> Result<Vec<Rc<str>>, NativeError> {
    let names = arg.names()?;
    if names.len() > MAX_FONTS {
        return Err(misuse(format!("expects at most {MAX_FONTS} fonts, got {}", names.len())));
    }
    names.iter().map(|name| Ok(host.assets.font(name)?.into())).collect()
}

/// Returns the scene's style with the changes from a table applied.
fn style_with(host: &mut Host, changes: Arg) -> Result<Rc<Style>, NativeError> {
    let [look, font, text_size, color, background_arg, border, letters, sound] = changes.options([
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
    set_if_given(&mut style.look, look, |it| it.one_of(&[("bubble", Look::Bubble), ("box", Look::Box)]))?;
    set_if_given(&mut style.fonts, font, |it| fonts(host, it))?;
    set_if_given(&mut style.text_size, text_size, |it| it.positive().map(Some))?;
    set_if_given(&mut style.color, color, |it| it.color().map(Some))?;
    set_if_given(&mut style.background, background_arg, |it| background(host, it).map(Some))?;
    set_if_given(&mut style.border, border, Arg::non_negative)?;
    set_if_given(&mut style.letters, letters, Arg::non_negative)?;
    set_if_given(&mut style.sound, sound, |it| Ok(Some(host.assets.sound(&it.text()?)?.0.into())))?;
    Ok(Rc::new(style))
}

fn has_no_fields(lua: &Lua) -> bool {
    lua.arg(1).is_nil()
        || lua.arg(1).plain_table().is_some_and(|table| lua.scope(|| table.first_key().is_nil()))
}

fn set_style(host: &mut Host, lua: &Lua) -> NativeResult {
    let style = if has_no_fields(lua) { Rc::default() } else { style_with(host, lua.named_arg(1, ""))? };
    host.objects.dialogue.set_style(&mut host.objects.modules, style);
    RETURN_NOTHING
}

fn draw(host: &mut Host, lua: &Lua) -> NativeResult {
    let resets = has_no_fields(lua);
    let given = lua.named_arg(1, "").options(["line", "choice"])?;
    for (slot, function) in
        host.objects.drawings.draw_functions(&mut host.objects.modules).into_iter().zip(given)
    {
        slot.take_if(|_| resets);
        set_if_given(slot, function, |it| Ok(Some(it.function()?.to_ref())))?;
    }
    RETURN_NOTHING
}

/// Reads the values for a text's placeholders. Those that cannot be shown as text are skipped, so any table will do,
/// such as `game.state`.
fn values(arg: Arg) -> Result<BTreeMap<String, Rc<str>>, NativeError> {
    let mut values = BTreeMap::new();
    if let Some(table) = arg.optional(|it| it.value.table().ok_or_else(|| it.expected("a table")))? {
        table.for_each(|key, value| {
            let content = value
                .flag()
                .map(|flag| flag.to_string().into())
                .or_else(|| value.named("").display_text().ok());
            values.extend(key.numeral().or_else(|| key.text()).zip(content));
        });
    }
    Ok(values)
}

/// Reads the text of a line or an option, with its options `values`, `context` and `id`.
fn localized(
    host: &mut Host,
    text: Arg,
    [given_values, context, id]: [Arg; 3],
) -> Result<LocalizedText, NativeError> {
    let context = context.optional(Arg::display_text)?;
    let message = Message { context, values: values(given_values)?, ..Message::of(text.display_text()?) };
    Ok(host.objects.translator.localize(
        &host.world,
        &mut host.assets,
        message,
        id.optional(Arg::display_text)?,
    )?)
}

/// Returns the file and the length of a line's voice. `voice = false` turns off the voice that the id would give.
fn voice(host: &mut Host, given: Arg, id: Option<&str>) -> Result<Option<(Rc<str>, f64)>, NativeError> {
    let name = match id.filter(|_| given.value.is_nil()) {
        Some(id) => host.assets.find_voice(id, host.world.persistent.language.as_deref())?,
        None => given.if_truthy(Arg::text)?,
    };
    Ok(name.map(|name| host.assets.sound(&name)).transpose()?.map(|(file, seconds)| (file.into(), seconds)))
}

fn line(host: &mut Host, lua: &Lua, speaker: Option<EntityId>) -> NativeResult {
    const OPTIONS: [&str; 8] = ["duration", "name", "portrait", "style", "values", "context", "id", "voice"];
    let first = if speaker.is_some() { 2 } else { 1 };
    let text = lua.named_arg(first, "");
    let options = lua.named_arg(first + 1, "");
    let is_drawn_by_game = host.objects.drawings.draws_lines();
    // A game that draws its own lines may add its own options, and may give `portrait` its own meaning.
    let [duration, name, portrait, style, given_values, context, id, given_voice] =
        match options.value.plain_table().filter(|_| is_drawn_by_game) {
            Some(table) => OPTIONS.map(|name| table.get(name).named(name)),
            None => options.options(OPTIONS)?,
        };
    let content = localized(host, text, [given_values, context, id])?;
    let voice = voice(host, given_voice, content.id.as_deref())?;
    let seconds = if duration.value.flag() == Some(false) {
        Some(f64::INFINITY)
    } else {
        duration.optional(Arg::non_negative_or_huge)?
    };
    let none = lua.named_arg(0, "");
    let name = name.if_truthy(|name| localized(host, name, [given_values, none, none]))?;
    let portrait = if is_drawn_by_game {
        None
    } else {
        portrait.if_truthy(|it| Ok(host.assets.sprite(&it.text()?)?))?
    };
    let style =
        style.if_truthy(|it| style_with(host, it))?.unwrap_or_else(|| host.objects.dialogue.style().clone());
    let line = Line { speaker, content, name, portrait, style, voice, is_drawn_by_game, ..Line::default() };
    dialogue::start_line(host, lua, line, seconds, options.value)?;
    return_one(lua.last())
}

fn choice_options(host: &mut Host, list: Table) -> Result<Vec<ChoiceOption>, NativeError> {
    let mut count = 0;
    let mut choice_options = Vec::new();
    // An option that is nil, as `has_key and "Open"` may be, leaves a hole.
    list.try_for_each(|key, _| {
        key.named("an option's position").integer().map(|position| count = count.max(position))
    })?;
    if count > MAX_OPTIONS {
        return Err(misuse(format!("expects at most {MAX_OPTIONS} options, got {count}")));
    }
    for position in 1..=count {
        choice_options
            .extend(list.0.lua.scope(|| choice_option(host, list.item(position), position as u32))?);
    }
    Ok(choice_options)
}

/// Returns `None` for an option that is hidden.
fn choice_option(host: &mut Host, entry: Value, position: u32) -> Result<Option<ChoiceOption>, NativeError> {
    let lua = entry.lua;
    let text = entry.plain_table().map_or(entry, |table| table.item(1));
    let named = lua.push_table();
    if let Some(table) = entry.plain_table() {
        table.for_each(|key, value| {
            if key.integer() != Some(1) {
                named.set_at(key, value);
            }
        });
    }
    let [once, given_values, context, id] = named.0.named("").options(["once", "values", "context", "id"])?;
    if !text.is_truthy() {
        return Ok(None);
    }
    let content = localized(host, text.named("an option"), [given_values, context, id])?;
    let is_once = once.flag()?;
    let is_hidden = is_once && dialogue::was_picked(host, lua, &content);
    Ok((!is_hidden).then(|| ChoiceOption { position, content, is_once, height: 0.0, entities: Vec::new() }))
}

fn choose(host: &mut Host, lua: &Lua) -> NativeResult {
    let list = lua.named_arg(1, "").table()?;
    let [duration, default] = lua.named_arg(2, "").options(["duration", "default"])?;
    let seconds = duration.if_truthy(Arg::non_negative_or_huge)?.unwrap_or(f64::INFINITY);
    let choice_options = choice_options(host, list)?;
    dialogue::start_choice(host, lua, choice_options, seconds, default.value)?;
    return_one(lua.last())
}

fn bind(host: &mut Host, lua: &Lua) -> NativeResult {
    lua.arg(1).plain_table().ok_or_else(|| lua.not_a_method("a choice"))?;
    let position = lua.named_arg(2, "the position").integer()?;
    let entity = lua.named_arg(3, "").entity()?;
    if let Some(Cue { kind: CueKind::Choice(choice), .. }) =
        host.objects.drawings.cue_of_table(&mut host.world, lua.arg(1))
    {
        let option = choice.options.iter_mut().find(|option| i64::from(option.position) == position);
        let entities = &mut option
            .ok_or_else(|| lua.named_arg(2, "").expected("the position of an option that is offered"))?
            .entities;
        if !entities.contains(&entity) {
            entities.push(entity);
        }
    }
    RETURN_NOTHING
}

fn translate(host: &mut Host, lua: &Lua) -> NativeResult {
    let text = lua.named_arg(1, "").display_text()?;
    let (given_values, options) = (lua.named_arg(2, "the values"), lua.named_arg(3, ""));
    let mut values = values(given_values)?;
    let [plural, count, context] = options.options(["plural", "count", "context"])?;
    let plural = plural.optional(Arg::display_text)?;
    let count = match given_values.value.table().filter(|_| plural.is_some() && count.value.is_nil()) {
        Some(table) => table.get("count").named("count"),
        None => count,
    };
    let number = if plural.is_some() { Some(count.number()?) } else { count.optional(Arg::number)? };
    if let Some(number) = number {
        let shown = if number.fract() == 0.0 { format!("{number}").into() } else { count.display_text()? };
        values.entry("count".to_owned()).or_insert(shown);
    }
    let message =
        Message { text, context: context.optional(Arg::display_text)?, plural, count: number, values };
    return_one(lua.push_text(&*host.objects.translator.translate(&host.world, &mut host.assets, message)?))
}
