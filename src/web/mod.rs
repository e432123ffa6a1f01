//! The part of the browser's player that runs in WebAssembly. The page, in `web/page/`, sends it requests in JSON.

mod frame;
mod input;
mod session;
mod storage;

use std::io::Cursor;
use std::rc::Rc;

use glam::DVec2;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::content::{Problem, Source};
use crate::system::{Pack, stamp};
use crate::take::Take;
use frame::{Output, SoundRequest};
use input::{Devices, PageEvent};
use session::Session;
use storage::{AskStorage, PageStorage};

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Request {
    /// Comes first, with the game's files.
    Load,
    Play {
        keeps_whole_take: bool,
    },
    /// Comes with a take's file.
    Watch {
        name: String,
    },
    Frame {
        seconds: f64,
        size: DVec2,
        events: Vec<PageEvent>,
        sound: Option<SoundRequest>,
    },
    Seek {
        seconds: f64,
    },
    Pause {
        is_paused: bool,
    },
    Status,
    Take,
    /// The browser has dropped all textures.
    Repaint,
}

pub struct Engine {
    ask_storage: AskStorage,
    pack: Option<Rc<Pack>>,
    session: Option<Session>,
    devices: Devices,
    output: Output,
}

impl Engine {
    pub fn new(ask_storage: AskStorage) -> Engine {
        // Otherwise nothing would use the stamp, and the linker would drop it.
        std::hint::black_box(&stamp::STAMP);
        Engine {
            ask_storage,
            pack: None,
            session: None,
            devices: Devices::default(),
            output: Output::default(),
        }
    }

    /// Returns the reply, which is `{"error": …}` if the request has failed.
    pub fn handle(&mut self, request: &[u8], file: Vec<u8>) -> String {
        let request = serde_json::from_slice(request)
            .map_err(|error| Problem::new(format!("the page and its player do not match: {error}")));
        let reply = request.and_then(|request| self.answer(request, file));
        reply.unwrap_or_else(|problem| json!({ "error": problem.headline() })).to_string()
    }

    fn answer(&mut self, request: Request, file: Vec<u8>) -> Result<Value, Problem> {
        let not_ready = || Problem::new("the game has not loaded yet");
        let pack = || self.pack.clone().ok_or_else(not_ready);
        match (request, &mut self.session) {
            (Request::Load, _) => {
                let pack = Pack::read(Cursor::new(file)).ok().flatten();
                self.pack =
                    Some(Rc::new(pack.ok_or_else(|| Problem::new("this copy of the game is damaged"))?));
            }
            (Request::Play { keeps_whole_take }, session) => {
                let storage = PageStorage { ask: self.ask_storage, id: pack()?.id().to_owned() };
                *session = Some(Session::play(pack()? as Rc<dyn Source>, storage, keeps_whole_take)?);
            }
            (Request::Watch { name }, session) => {
                *session = Some(Session::watch(pack()?, Take::decode(&name, &file)?.0));
            }
            (_, None) => return Err(not_ready()),
            (Request::Frame { seconds, size, events, sound }, Some(session)) => {
                let user_inputs = self.devices.user_inputs(events, session.player.game().world().size, size);
                session.frame(seconds, user_inputs);
                let mut reply = self.output.frame(&mut session.player, seconds, size, sound);
                reply["state"] = session.state();
                reply["rumbles"] = self.devices.rumbles(&session.player);
                return Ok(reply);
            }
            (Request::Seek { seconds }, Some(session)) => session.seek(seconds),
            (Request::Pause { is_paused }, Some(session)) => session.player.is_paused = is_paused,
            (Request::Status, Some(session)) => return Ok(session.status()),
            (Request::Take, Some(session)) => return Ok(self.output.file(session.player.take_file())),
            (Request::Repaint, _) => self.output = Output::default(),
        }
        Ok(json!({}))
    }
}
