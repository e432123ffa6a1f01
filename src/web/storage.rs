//! Saved games and settings in the browser's storage. Every file that Retake stores there is text.

use std::any::Any;
use std::io::{self, ErrorKind};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::saves::Storage;

/// Sends the page a request in JSON, and returns its answer.
pub type AskStorage = fn(&str) -> Vec<u8>;

pub struct PageStorage {
    pub ask: AskStorage,
    pub id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Answer<T> {
    Done(T),
    Full,
    Forbidden,
}

impl PageStorage {
    fn call<T: DeserializeOwned>(&self, kind: &str, name: &str, text: Option<&str>) -> io::Result<T> {
        let request = json!({ "kind": kind, "key": format!("retake/{}/{name}", self.id), "text": text });
        match serde_json::from_slice(&(self.ask)(&request.to_string()))? {
            Answer::Done(value) => Ok(value),
            Answer::Full => Err(ErrorKind::StorageFull.into()),
            Answer::Forbidden => Err(ErrorKind::PermissionDenied.into()),
        }
    }
}

impl Storage for PageStorage {
    fn names(&self) -> Vec<String> {
        self.call("list", "", None).unwrap_or_default()
    }

    fn read(&self, name: &str, _: usize) -> io::Result<Vec<u8>> {
        let text: Option<String> = self.call("read", name, None)?;
        Ok(text.ok_or(ErrorKind::NotFound)?.into_bytes())
    }

    /// A write that the browser refuses leaves the old text in place.
    fn write(&self, name: &str, bytes: &[u8], _: bool) -> io::Result<()> {
        self.call("write", name, Some(&String::from_utf8_lossy(bytes)))
    }

    fn back_up(&self, name: &str, new_name: &str) -> io::Result<()> {
        self.write(new_name, &self.read(name, usize::MAX)?, true)
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.call("remove", name, None)
    }

    /// Browsers have no lock that can be taken without waiting for an event.
    fn lock(&self) -> Box<dyn Any> {
        Box::new(())
    }

    fn remove_temp_files(&self) {}
}
