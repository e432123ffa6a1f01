//! Where scripts were when an error happened: their calls, and the entity and the task that ran them.

use crate::lua::Site;

/// A deeper stack is shown with only this many calls from each end.
const CALLS_SHOWN_AT_EACH_END: usize = 6;

/// A call of a function from a script's file.
#[derive(Clone, Debug, PartialEq)]
pub struct StackFrame {
    pub site: Site,
    pub name: Option<String>,
    pub is_top_level: bool,
}

/// The entity whose behavior or handler is running.
#[derive(Clone, Debug, PartialEq)]
pub struct RunningEntity {
    pub serial: u64,
    pub name: Option<String>,
    pub state: Option<String>,
    pub spawned_at: Option<Site>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Backtrace {
    /// Innermost first.
    pub frames: Vec<StackFrame>,
    pub entity: Option<RunningEntity>,
    /// The call that started the task, such as `task`, `after`, `on` or `play`.
    pub started_at: Option<Site>,
}

impl StackFrame {
    pub fn title(&self) -> &str {
        self.name.as_deref().unwrap_or(if self.is_top_level { "the file's top level" } else { "a function" })
    }
}

impl RunningEntity {
    pub fn title(&self) -> String {
        self.name.as_ref().map_or_else(|| format!("#{}", self.serial), |name| format!("\"{name}\""))
    }
}

impl Backtrace {
    pub fn lines(&self) -> Vec<String> {
        let is_obvious = matches!(&self.frames[..], [only] if only.is_top_level);
        let calls = self.frames.iter().filter(|_| !is_obvious);
        let mut lines: Vec<String> =
            calls.map(|frame| format!("at {}, in {}", frame.site, frame.title())).collect();
        if lines.len() > 2 * CALLS_SHOWN_AT_EACH_END + 1 {
            let hidden = CALLS_SHOWN_AT_EACH_END..lines.len() - CALLS_SHOWN_AT_EACH_END;
            lines.splice(hidden, ["… and more calls".to_owned()]);
        }
        lines.extend(self.started_at.as_ref().map(|site| format!("in a task that was started at {site}")));
        lines.extend(self.entity.as_ref().map(|entity| {
            let state =
                entity.state.as_ref().map_or(String::new(), |state| format!(" in the state \"{state}\""));
            let spawn =
                entity.spawned_at.as_ref().map_or(String::new(), |site| format!(", spawned at {site}"));
            format!("for the entity {}{state}{spawn}", entity.title())
        }));
        lines
    }
}
