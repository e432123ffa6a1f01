//! `assets/paths/NAME.json`: a path as the path editor saves it.

use glam::DVec2;
use serde::Deserialize;

use super::Problem;
use crate::motion::{Path, PathError};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PathFile {
    #[serde(default)]
    version: Option<u32>,
    #[serde(default)]
    pub curve: bool,
    #[serde(default)]
    pub closed: bool,
    pub points: Vec<DVec2>,
}

impl PathFile {
    pub fn parse(name: &str, text: &str) -> Result<PathFile, Problem> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        if let Ok(Versioned { version }) = serde_json::from_str(text)
            && version > VERSION
        {
            let message =
                format!("this path has format version {version}, and this Retake reads up to {VERSION}");
            return Err(Problem::in_file(name, message).advise("update Retake."));
        }
        serde_json::from_str(text).map_err(|error| {
            Problem::from_json_error(name, text, &error)
                .advise(r#"a path file looks like { "curve": false, "closed": false, "points": [[0, 0], [100, 0]] }."#)
        })
    }

    pub fn path(&self) -> Result<Path, PathError> {
        match (self.curve, self.closed) {
            (true, closed) => Path::curve(&self.points, closed),
            (false, true) => Path::line(&self.points)?.closed(),
            (false, false) => Path::line(&self.points),
        }
    }

    /// Writes one point per line, so that moving a point changes only one line.
    pub fn text(&self) -> String {
        let points: Vec<String> =
            self.points.iter().map(|point| format!("    [{}, {}]", point.x, point.y)).collect();
        let curve = self.curve;
        let closed = self.closed;
        let points = points.join(",\n");
        format!(
            "{{\n  \"version\": {VERSION},\n  \"curve\": {curve},\n  \"closed\": {closed},\n  \"points\": [\n{points}\n  ]\n}}\n"
        )
    }
}
