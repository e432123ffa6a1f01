//! Starting lines and choices, in the scene's style, and remembering which options have been picked.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::modules::Modules;
use super::{drawings, moves};
use crate::action::{ActionId, Reason};
use crate::lua::{Lua, Value};
use crate::script::scheduler::{Outcome, Work};
use crate::script::services::Observation;
use crate::script::values::errors::NativeError;
use crate::script::work::Activity;
use crate::script::{Host, scheduler};
use crate::world::{Choice, ChoiceOption, CueId, CueKind, Line, LocalizedText, Style};

/// The key in `game.state` of the set of the `once` options that have been picked.
const PICKED_ONCE: &str = "retake.once";

#[derive(Clone, Default)]
pub struct Dialogue {
    pub style: Rc<Style>,
    /// The result that each choice gives if its time runs out.
    defaults: BTreeMap<CueId, Outcome>,
}

impl Dialogue {
    pub fn style(&self) -> &Rc<Style> {
        &self.style
    }

    pub fn set_style(&mut self, modules: &mut Modules, style: Rc<Style>) {
        modules.note_effect();
        self.style = style;
    }

    /// Returns the outcome of a cue that has ended. A choice that timed out gets its default.
    pub fn final_outcome(&mut self, cue: CueId, outcome: Outcome) -> Outcome {
        let default = self.defaults.remove(&cue);
        default.filter(|_| outcome.reason == Reason::Done && outcome.values.is_empty()).unwrap_or(outcome)
    }
}

fn once_key(text: &LocalizedText) -> String {
    match (&text.id, &text.message.context) {
        (Some(id), _) => id.to_string(),
        (None, Some(context)) => format!("{context}: {}", text.message.text),
        (None, None) => text.message.text.to_string(),
    }
}

pub fn was_picked(host: &Host, lua: &Lua, text: &LocalizedText) -> bool {
    let picked = || lua.push_ref(&host.state).table()?.get(PICKED_ONCE).plain_table();
    lua.scope(|| picked().is_some_and(|picked| picked.get(&once_key(text)).is_truthy()))
}

/// Must be called when the player answers a prompt, before its action ends.
pub fn note_answer(host: &mut Host, lua: &Lua, action: ActionId, position: u32) -> Option<()> {
    let &Activity::Cue(cue) = host.scheduler.activity(action)? else { return None };
    let CueKind::Choice(choice) = &host.world.cues.get(cue)?.kind else { return None };
    let prompt = choice.prompt;
    let option = choice.options.iter().find(|option| option.position == position && option.is_once).cloned();
    host.observe(|_| Some(Observation::Answer { prompt, position }));
    let option = option?;
    lua.scope(|| {
        let state = lua.push_ref(&host.state).table()?;
        let picked = state.get(PICKED_ONCE).plain_table().unwrap_or_else(|| lua.push_table());
        picked.set(&once_key(&option.content), lua.push_bool(true));
        state.set(PICKED_ONCE, picked.0);
        Some(())
    })
}

/// Starts a line and pushes its handle. Without `seconds`, the line stays for as long as it takes to read. It
/// never ends before its voice.
pub fn start_line(
    host: &mut Host,
    lua: &Lua,
    mut line: Line,
    seconds: Option<f64>,
    options: Value,
) -> Result<(), NativeError> {
    line.is_below_choice =
        host.world.cues.choice_on_screen(&host.world.time).is_some_and(|(_, it)| !it.is_drawn_by_game);
    line.lay_out(host.world.size, &mut host.assets);
    let seconds = seconds.unwrap_or_else(|| line.reading_time()).max(line.voice_seconds());
    let speaker = line.speaker;
    line.prompt = (host.scheduler.context().part_of.cutscene.is_some() || seconds.is_infinite())
        .then(|| host.world.cues.next_prompt());
    if !line.is_drawn_by_game {
        for localized in line.name.iter().chain([&line.content]) {
            host.objects.missing_glyphs.check_glyphs(
                &host.assets,
                &mut host.services,
                || lua.site(),
                &localized.rich.text,
                &line.style.fonts,
            );
        }
    }
    host.observe(|host| {
        let name = line.name.as_ref().map(|name| name.rich.text.to_string());
        let speaker = name.or_else(|| {
            Some(
                host.world.entities[speaker.filter(|id| host.world.entities.is_alive(*id))?]
                    .name()?
                    .to_owned(),
            )
        });
        let is_shown = !host.objects.skips.is_skipping() && !line.content.rich.text.is_empty();
        is_shown.then(|| Observation::Line { speaker, content: line.content.clone(), site: lua.site() })
    });
    let action = moves::cue_on(host, lua, speaker, CueKind::Speech(Box::new(line)), seconds)?;
    action.map_or(Ok(()), |action| drawings::start_drawing(host, lua, action, options))
}

/// Starts a choice and pushes its handle. The result is `default` if the time runs out, and nil if there
/// is no option.
pub fn start_choice(
    host: &mut Host,
    lua: &Lua,
    options: Vec<ChoiceOption>,
    seconds: f64,
    default: Value,
) -> Result<(), NativeError> {
    if options.is_empty() {
        let action = host.scheduler.start(None, Work::Scope)?;
        host.scheduler.push_handle(lua, action);
        lua.scope(|| scheduler::end(host, lua, action, Outcome::just(lua.push_nil())));
        return Ok(());
    }
    let prompt = host.world.cues.next_prompt();
    host.observe(|_| {
        let options = options.iter().map(|option| (option.position, option.content.clone())).collect();
        Some(Observation::Choice { prompt, options, site: lua.site() })
    });
    let style = host.objects.dialogue.style().clone();
    let is_drawn_by_game = host.objects.drawings.draws_choices();
    let mut choice = Choice {
        options,
        prompt,
        style,
        is_drawn_by_game,
        area: Default::default(),
        first_shown: 0,
        text_size: 0.0,
        selected: None,
    };
    if !is_drawn_by_game {
        let line = host.world.cues.iter().rev().find_map(|(_, cue)| match &cue.kind {
            CueKind::Speech(line) if line.is_at_bottom() => Some(&**line),
            _ => None,
        });
        choice.area = Choice::area_above(line, host.world.size, &mut host.assets);
        choice.lay_out(host.world.size, &host.assets.font_stack_for_layout(&choice.style.fonts));
        for option in &choice.options {
            host.objects.missing_glyphs.check_glyphs(
                &host.assets,
                &mut host.services,
                || lua.site(),
                &option.content.rich.text,
                &choice.style.fonts,
            );
        }
    }
    let owner = host.scheduler.owner();
    let unanswered = Outcome::just(default);
    // The duration is never zero, so the choice cannot end before its default has been stored.
    let action = moves::start_cue(
        host,
        lua,
        owner,
        CueKind::Choice(Box::new(choice)),
        seconds.max(1e-8),
        host.world.time.paused,
    )?;
    if let Some(&mut Work::Activity(Activity::Cue(cue))) = host.scheduler.work(action) {
        host.objects.dialogue.defaults.insert(cue, unanswered);
    }
    drawings::start_drawing(host, lua, action, default)
}
