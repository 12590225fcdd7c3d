//! The faults that a tree had when checking began, so that only new ones fail.

use std::{collections::HashMap, path::Path};

use rigline_anim::check::{Finding, Rule, Severity};
use rigline_base::{
    error::{Error, Kind, Result},
    yaml,
};
use serde::{Deserialize, Serialize};

use super::Report;
use crate::guard::Document;

const VERSION: u32 = 1;
/// A known fault that grows to this many times its size is a new one.
const GROWTH: f64 = 1.25;
const REMAKE: &str = "settle any merge conflict in it, or make it again with --write-baseline";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Baseline {
    version: u32,
    findings: Vec<Known>,
    /// Files that could not be read.
    failed: Vec<String>,
}

/// It has no frames, so that trimming a clip does not make its faults new.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Known {
    file: String,
    clip: Option<String>,
    rule: Rule,
    joint: Option<String>,
    severity: Severity,
    value: f64,
}

impl Baseline {
    pub fn of(report: &Report) -> Self {
        let known = report.findings().map(|located| {
            let Finding { clip, rule, joint, severity, value, .. } = located.finding.clone();
            Known { file: located.file.to_owned(), clip, rule, joint, severity, value }
        });
        let failed = report.files.iter().filter(|(_, report)| !report.failures.is_empty());
        Self { version: VERSION, findings: known.collect(), failed: failed.map(|(file, _)| file.clone()).collect() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let text = yaml::read(path)?;
        if let Ok(Versioned { version }) = serde_json::from_str(&text)
            && version > VERSION
        {
            let error = Error::unknown_version(version.into(), VERSION.into());
            return Err(error.of_kind(Kind::Usage).in_file(path));
        }
        serde_json::from_str(&text)
            .map_err(|error| Error::usage(format!("it is no baseline: {error}"), REMAKE).in_file(path))
    }

    /// JSON with one entry a line, which keeps diffs and merges small.
    pub fn write(&self, path: &Path, overwrite: bool) -> Result<()> {
        fn list(entries: &[impl Serialize]) -> String {
            let lines =
                entries.iter().filter_map(|entry| Some(format!("\n    {}", serde_json::to_string(entry).ok()?)));
            format!("[{}\n  ]", lines.collect::<Vec<_>>().join(","))
        }
        let (findings, failed) = (list(&self.findings), list(&self.failed));
        let text =
            format!("{{\n  \"version\": {},\n  \"findings\": {findings},\n  \"failed\": {failed}\n}}\n", self.version);
        Document::Baseline.write(path, text.as_bytes(), overwrite)
    }

    /// Its findings, as a small baseline for each file.
    pub fn by_file(&self) -> HashMap<String, Self> {
        let mut parts = HashMap::new();
        for known in &self.findings {
            let empty = || Self { version: self.version, findings: Vec::new(), failed: Vec::new() };
            parts.entry(known.file.clone()).or_insert_with(empty).findings.push(known.clone());
        }
        parts
    }

    /// Takes what is known out of `report`. Each entry excuses one finding.
    pub fn excuse(&self, report: &mut Report) {
        let mut unused: HashMap<_, Vec<&Known>> = HashMap::new();
        for known in &self.findings {
            unused
                .entry((known.file.clone(), known.clip.clone(), known.rule, known.joint.clone()))
                .or_default()
                .push(known);
        }
        for (file, found) in &mut report.files {
            let before = found.findings.len();
            found.findings.retain(|finding| {
                let key = (file.clone(), finding.clip.clone(), finding.rule, finding.joint.clone());
                let covers =
                    |known: &&Known| finding.severity <= known.severity && finding.value <= known.value * GROWTH;
                unused.get_mut(&key).and_then(|known| Some(known.remove(known.iter().position(covers)?))).is_none()
            });
            report.known += before - found.findings.len();
        }
        for file in &self.failed {
            report.known += report.files.get_mut(file).map_or(0, |found| std::mem::take(&mut found.failures).len());
        }
    }
}

#[cfg(test)]
mod tests {
    use rigline_testing::mutation::assert_survives;

    use super::*;

    #[test]
    fn a_damaged_baseline_is_read_or_refused() {
        let (folder, mut report) = (tempfile::tempdir().unwrap(), Report::default());
        let (path, clip, joint) = (folder.path().join("baseline.json"), Some("walk".into()), Some("head".into()));
        let pop = Finding {
            clip,
            rule: Rule::Pop,
            severity: Severity::Error,
            joint,
            frames: None,
            value: 40.0,
            message: String::new(),
        };
        report.add("hero.glb", [pop]);
        report.fail("junk.glb", Error::new("it is empty", "export it again"));
        Baseline::of(&report).write(&path, false).unwrap();
        assert_survives(&std::fs::read(&path).unwrap(), |bytes| {
            std::fs::write(&path, bytes).unwrap();
            Baseline::read(&path).map(|baseline| baseline.excuse(&mut report.clone()))
        });
    }
}
