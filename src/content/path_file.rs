//! `assets/paths/NAME.json`: a path as the path editor saves it.

use glam::DVec2;
use serde::Deserialize;

use super::Problem;
use crate::motion::{Path, PathError};

const VERSION: u64 = 1;

/// Reads a version. Some tools write the number 1 as `1.0`.
pub fn whole_number(json: &serde_json::Value) -> Option<u64> {
    json.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|number| number as u64)
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PathFile {
    #[serde(default)]
    version: Option<f64>,
    #[serde(default)]
    pub curve: bool,
    #[serde(default)]
    pub closed: bool,
    pub points: Vec<DVec2>,
}

impl PathFile {
    pub fn parse(name: &str, text: &str) -> Result<PathFile, Problem> {
        if let Ok(json) = serde_json::from_str::<serde_json::Value>(text)
            && let Some(version) = whole_number(&json["version"])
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
