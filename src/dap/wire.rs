//! The protocol's messages on stdin and stdout: JSON, each behind a `Content-Length` header.

use std::io::{BufRead, Read, Write};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, sync_channel};

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::content::Problem;
use crate::system::terminal::Stream;

const MAX_MESSAGE_BYTES: usize = 16 << 20;
const MAX_HEADER_BYTES: u64 = 1024;

#[derive(Clone, Deserialize)]
pub struct Request {
    seq: u64,
    pub command: String,
    #[serde(default)]
    pub arguments: Json,
}

/// Returns `None` at the end of the input, and for anything that is not framed as a message.
fn read_message(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    loop {
        let mut header = String::new();
        input.take(MAX_HEADER_BYTES).read_line(&mut header).ok().filter(|bytes| *bytes > 0)?;
        match header.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("content-length") => {
                length = value.trim().parse().ok()
            }
            Some(_) => {}
            None => break,
        }
    }
    let mut body = vec![0; length.filter(|length| *length <= MAX_MESSAGE_BYTES)?];
    input.read_exact(&mut body).ok().map(|()| body)
}

/// Reads requests on another thread. The channel closes when stdin ends or stops following the protocol.
pub fn read_requests() -> Receiver<Request> {
    let (sender, requests) = sync_channel(256);
    std::thread::spawn(move || {
        let mut input = std::io::stdin().lock();
        let messages = std::iter::from_fn(|| read_message(&mut input));
        messages
            .filter_map(|body| serde_json::from_slice(&body).ok())
            .try_for_each(|request| sender.send(request))
    });
    requests
}

fn send(mut message: Json) {
    static LAST_NUMBER: Mutex<u64> = Mutex::new(0);
    let mut number = LAST_NUMBER.lock().expect("no thread panics while it sends");
    *number += 1;
    message["seq"] = (*number).into();
    let body = message.to_string();
    let mut output = std::io::stdout().lock();
    // If the editor has gone, the end of stdin ends the playtest.
    let _ = write!(output, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| output.flush());
}

pub fn event(name: &str, body: Json) {
    send(json!({ "type": "event", "event": name, "body": body }));
}

/// Shows a line in the editor's debug console.
pub fn output(stream: Stream, line: &str) {
    let category = if stream == Stream::Stdout { "stdout" } else { "console" };
    event("output", json!({ "category": category, "output": format!("{line}\n") }));
}

impl Request {
    pub fn respond(&self, result: Result<Json, Problem>) {
        let mut response = json!({ "type": "response", "request_seq": self.seq, "command": self.command, "success": result.is_ok() });
        match result {
            Ok(body) => response["body"] = body,
            Err(problem) => response["message"] = message_of(&problem).into(),
        }
        send(response);
    }
}

pub fn message_of(problem: &Problem) -> String {
    problem.help.iter().fold(problem.headline(), |text, help| format!("{text}; {help}"))
}
