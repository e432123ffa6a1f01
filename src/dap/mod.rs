//! The Debug Adapter Protocol, by which an editor drives a playtest's debugger.

mod breakpoints;
mod inspection;
mod sources;
mod wire;

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::content::Problem;
use crate::playtest::debugger::{Place, Stride};
use crate::playtest::{Command, Playtest};
use crate::system::terminal;
use breakpoints::Breakpoints;
use inspection::{Inspection, RUNNING_THREAD};
use sources::Sources;
use wire::Request;

/// How often logpoints print while the game plays.
const LOG_INTERVAL: Duration = Duration::from_millis(100);
/// After a request, the next one is awaited for this long, since an editor sends several for each stop.
const PATIENCE: Duration = Duration::from_millis(5);
/// The time that a frame spends on requests.
const SLICE: Duration = Duration::from_millis(100);

/// The arguments of `launch`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Launch {
    pub game: Option<PathBuf>,
    pub scene: Option<String>,
    pub take: Option<PathBuf>,
    pub headless: bool,
    stop_on_entry: bool,
}

/// Changes whenever what an editor shows at a stop goes out of date.
type StopVersion = (u64, Place, u64);

pub struct Adapter {
    requests: Receiver<Request>,
    launch: Option<Request>,
    /// The breakpoints that were set before the launch.
    early_requests: Vec<Request>,
    stops_on_entry: bool,
    is_configured: bool,
    has_started: bool,
    /// `None` while the editor takes the game to be running.
    shown_stop: Option<StopVersion>,
    /// The protocol's reason for the next stop, if a request has caused that stop.
    reason: Option<&'static str>,
    sources: Sources,
    breakpoints: Breakpoints,
    inspection: Inspection,
    logged_at: Instant,
}

fn capabilities() -> Json {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsLogPoints": true,
        "supportsDataBreakpoints": true,
        "supportsStepBack": true,
        "supportsEvaluateForHovers": true,
        "supportsExceptionInfoRequest": true,
        "supportsTerminateRequest": true,
    })
}

fn is_stopped(playtest: &Playtest) -> bool {
    playtest.pacing.paused || playtest.mode.stop_reason().is_some() || playtest.has_played_back()
}

/// Goes to the next hit in the timeline. If there is none, a game that is being played goes on from the timeline's end.
fn resume(playtest: &mut Playtest) -> Result<(), Problem> {
    let has_hit = playtest.continue_to_hit()?;
    if !has_hit && !playtest.history.is_playback() && playtest.fault().is_none() {
        playtest.execute(Command::Play)?;
    }
    Ok(())
}

impl Adapter {
    /// Takes over stdin and stdout. What would have been printed goes to the editor's debug console.
    pub fn start() -> Adapter {
        terminal::redirect(wire::output);
        Adapter {
            requests: wire::read_requests(),
            launch: None,
            early_requests: Vec::new(),
            stops_on_entry: false,
            is_configured: false,
            has_started: false,
            shown_stop: None,
            reason: None,
            sources: Sources { first_line: 1 },
            breakpoints: Breakpoints::default(),
            inspection: Inspection::default(),
            logged_at: Instant::now(),
        }
    }

    /// Answers requests until one asks for a launch, which `answer_launch` must then answer. Returns `None` if the
    /// editor leaves first.
    pub fn wait_for_launch(&mut self) -> Option<Launch> {
        loop {
            let request = self.requests.recv().ok()?;
            let answer = match &request.command[..] {
                "initialize" => {
                    self.sources.first_line = u32::from(request.arguments["linesStartAt1"] != false);
                    request.respond(Ok(capabilities()));
                    wire::event("initialized", json!({}));
                    continue;
                }
                "launch" => match Option::<Launch>::deserialize(&request.arguments) {
                    Ok(launch) => {
                        let launch = launch.unwrap_or_default();
                        self.stops_on_entry = launch.stop_on_entry;
                        self.launch = Some(request);
                        return Some(launch);
                    }
                    Err(error) => Err(Problem::new(format!("cannot read the launch configuration: {error}"))),
                },
                "setBreakpoints" => {
                    self.early_requests.push(request.clone());
                    let requested = request.arguments["breakpoints"].as_array().into_iter().flatten();
                    Ok(
                        json!({ "breakpoints": requested.map(|it| json!({ "verified": true, "line": it["line"] })).collect::<Json>() }),
                    )
                }
                "configurationDone" => {
                    self.is_configured = true;
                    Ok(json!({}))
                }
                "setExceptionBreakpoints" | "setDataBreakpoints" => Ok(json!({ "breakpoints": [] })),
                "threads" => Ok(json!({ "threads": [] })),
                "disconnect" | "terminate" => {
                    request.respond(Ok(json!({})));
                    return None;
                }
                _ => Err(Problem::new("no game has been launched")),
            };
            request.respond(answer);
        }
    }

    pub fn answer_launch(&mut self, result: Result<(), Problem>) {
        if let Some(request) = self.launch.take() {
            request.respond(result.map(|()| json!({})));
        }
    }

    /// Tells the editor that the playtest has ended, and waits briefly for the editor to leave.
    pub fn end(self, has_failed: bool) {
        wire::event("exited", json!({ "exitCode": u8::from(has_failed) }));
        wire::event("terminated", json!({}));
        while let Ok(request) = self.requests.recv_timeout(Duration::from_secs(1)) {
            let is_leaving = request.command == "disconnect";
            request.respond(if is_leaving {
                Ok(json!({}))
            } else {
                Err(Problem::new("the playtest has ended"))
            });
            if is_leaving {
                return;
            }
        }
    }

    /// Answers the requests that have come, and reports what the playtest has done. Call this in every frame.
    pub fn frame(&mut self, playtest: &mut Playtest) {
        for request in std::mem::take(&mut self.early_requests) {
            self.breakpoints.set(playtest, &self.sources, &request.arguments);
        }
        let began = Instant::now();
        let mut next = self.requests.try_recv();
        self.update_editor(playtest, false);
        while let Ok(request) = next {
            playtest.finish_all_replays();
            self.handle(playtest, &request);
            self.update_editor(playtest, true);
            if began.elapsed() > SLICE {
                return;
            }
            next = self.requests.recv_timeout(PATIENCE).map_err(|_| TryRecvError::Empty);
        }
        playtest.pacing.quit_requested |= matches!(next, Err(TryRecvError::Disconnected));
    }

    fn handle(&mut self, playtest: &mut Playtest, request: &Request) {
        let Request { command, arguments, .. } = request;
        let Adapter { inspection, sources, breakpoints, .. } = self;
        request.respond(match &command[..] {
            "continue" | "reverseContinue" | "next" | "stepIn" | "stepOut" | "stepBack" | "pause" => {
                request.respond(Ok(json!({ "allThreadsContinued": true })));
                return self.go(playtest, command, arguments);
            }
            "configurationDone" => {
                self.is_configured = true;
                Ok(json!({}))
            }
            "setBreakpoints" => Ok(breakpoints.set(playtest, sources, arguments)),
            "setExceptionBreakpoints" => Ok(json!({})),
            "dataBreakpointInfo" => Ok(match inspection.watchpoint(playtest, arguments) {
                Ok(watchpoint) => breakpoints.offer(watchpoint),
                Err(problem) => json!({ "dataId": null, "description": problem.message }),
            }),
            "setDataBreakpoints" => Ok(breakpoints.set_data(playtest, arguments)),
            "threads" => Ok(inspection.threads(playtest, self.shown_stop.is_some())),
            "stackTrace" => inspection.stack_trace(playtest, sources, arguments),
            "scopes" => Ok(inspection.scopes(playtest, arguments)),
            "variables" => inspection.variables(playtest, arguments),
            "evaluate" => {
                let text = arguments["expression"].as_str().unwrap_or_default();
                match text.strip_prefix(':') {
                    Some(line) => Ok(json!({ "result": playtest.execute_line(line), "variablesReference": 0 })),
                    None => inspection.evaluate(playtest, text, arguments),
                }
            }
            "exceptionInfo" => playtest.fault().ok_or_else(|| Problem::new("there is no error")).map(|problem| {
                json!({ "exceptionId": "error", "description": wire::message_of(problem), "breakMode": "unhandled" })
            }),
            "disconnect" | "terminate" => playtest.execute(Command::Quit).map(|_| json!({})),
            other => Err(Problem::new(format!("Retake does not support the request \"{other}\""))),
        });
    }

    /// Handles a request that moves the debugger. It always ends in a `stopped` event, unless the game plays on.
    fn go(&mut self, playtest: &mut Playtest, command: &str, arguments: &Json) {
        let origin = self.inspection.step_origin(playtest, arguments);
        let mut step = |stride| playtest.step_line(origin.clone(), stride);
        let (reason, moved) = match command {
            "next" => ("step", step(Stride::Over)),
            "stepIn" => ("step", step(Stride::Into)),
            "stepOut" => ("step", step(Stride::Out)),
            "stepBack" => ("step", playtest.step_line_back(origin)),
            "reverseContinue" => ("breakpoint", playtest.reverse_to_hit().map(drop)),
            "pause" => ("pause", playtest.execute(Command::Pause).map(drop)),
            _ => ("breakpoint", resume(playtest)),
        };
        // The task may be waiting for the player, so the game plays on until the task does.
        let is_waiting =
            playtest.debugger.has_unfinished_step() && command != "pause" && !playtest.history.is_playback();
        let played = if is_waiting { playtest.execute(Command::Play).map(drop) } else { Ok(()) };
        moved.and(played).unwrap_or_else(|problem| terminal::note(&problem.headline()));
        self.has_started = true;
        self.shown_stop = None;
        self.inspection = Inspection::default();
        self.reason = Some(reason);
    }

    /// Starts the game once the editor is ready, prints logpoints, and reports each stop.
    fn update_editor(&mut self, playtest: &mut Playtest, has_had_request: bool) {
        if playtest.is_replaying() || playtest.pacing.quit_requested || !self.is_configured {
            return;
        }
        if !self.has_started {
            wire::event("thread", json!({ "reason": "started", "threadId": RUNNING_THREAD }));
            self.go(playtest, if self.stops_on_entry { "stepIn" } else { "continue" }, &Json::Null);
            self.reason = Some(if self.stops_on_entry { "entry" } else { "breakpoint" });
        }
        let version = (playtest.debugger.move_count, playtest.debug_place(), playtest.history.change_count);
        let stop = is_stopped(playtest).then_some(version);
        if has_had_request || stop != self.shown_stop || self.logged_at.elapsed() > LOG_INTERVAL {
            self.breakpoints.print_logs(playtest, &self.sources);
            self.logged_at = Instant::now();
        }
        let shown = std::mem::replace(&mut self.shown_stop, stop);
        if stop == shown {
            return;
        }
        self.inspection = Inspection::default();
        // The window or an edit has moved the game, so the editor must first let go of the stop that it shows.
        if shown.is_some() {
            wire::event("continued", json!({ "threadId": RUNNING_THREAD, "allThreadsContinued": true }));
        }
        if stop.is_some() {
            self.report_stop(playtest);
        }
    }

    fn report_stop(&mut self, playtest: &Playtest) {
        let stop = playtest.debug_stop();
        let requested = self.reason.take();
        let fault = playtest.fault().filter(|_| playtest.debug_place().index == Place::ERROR);
        let reason = match (&stop, requested) {
            _ if fault.is_some() => "exception",
            (None, _) if playtest.history.now() == 0 && requested != Some("pause") => "entry",
            (None, _) => "pause",
            (Some(stop), Some("breakpoint") | None) if !playtest.is_at_breakpoint(stop) => {
                if requested.is_some() && !playtest.debugger.watchpoints.is_empty() {
                    "data breakpoint"
                } else {
                    "step"
                }
            }
            (Some(_), _) => requested.unwrap_or("breakpoint"),
        };
        let seconds = stop.map_or(playtest.history.run().take.seconds(), |stop| stop.seconds);
        let body = json!({
            "reason": reason,
            "description": format!("Paused at {seconds:.3} s"),
            "text": fault.map_or("", |problem| &problem.message),
            "threadId": RUNNING_THREAD,
            "allThreadsStopped": true,
        });
        wire::event("stopped", body);
    }
}
