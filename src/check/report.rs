//! The findings of many files, in the forms that people and CI services read.

use std::{collections::BTreeMap, fmt::Write};

use rigline_anim::check::{Finding, Severity};
use rigline_base::error::Error;
use serde::Serialize;

/// Files are named as the reader should see them, with `/` between folders.
#[derive(Debug, Clone, Default)]
pub struct Report {
    /// Every file that was looked at, with or without findings.
    pub(super) files: BTreeMap<String, FileReport>,
    /// How many findings and failures a baseline has taken out.
    pub known: usize,
}

#[derive(Debug, Clone, Default)]
pub(super) struct FileReport {
    pub findings: Vec<Finding>,
    pub failures: Vec<Error>,
}

#[derive(Debug, Serialize)]
pub struct Located<'a> {
    pub file: &'a str,
    #[serde(flatten)]
    pub finding: &'a Finding,
}

impl Report {
    /// A file may be added more than once.
    pub fn add(&mut self, file: &str, findings: impl IntoIterator<Item = Finding>) {
        self.files.entry(file.to_owned()).or_default().findings.extend(findings);
    }

    /// A file that could not be read, or whose work failed.
    pub fn fail(&mut self, file: &str, error: Error) {
        self.files.entry(file.to_owned()).or_default().failures.push(Error { file: Some(file.into()), ..error });
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// In the order of their files. Each serialises as `check --json` prints it.
    pub fn findings(&self) -> impl Iterator<Item = Located<'_>> {
        self.files
            .iter()
            .flat_map(|(file, report)| report.findings.iter().map(move |finding| Located { file, finding }))
    }

    pub fn failures(&self) -> impl Iterator<Item = &Error> {
        self.files.values().flat_map(|report| &report.failures)
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings().filter(|located| located.finding.severity == severity).count()
    }

    pub fn has_failed(&self) -> bool {
        self.count(Severity::Error) > 0 || self.failures().next().is_some()
    }

    /// JUnit XML with one test for each file. Errors fail it, and lesser findings are its output.
    pub fn junit(&self, suite: &str) -> String {
        let (suite, mut cases, mut failed, mut broken) = (xml(suite), String::new(), 0, 0);
        for (file, FileReport { findings, failures }) in &self.files {
            let file = xml(file);
            let _ = writeln!(cases, r#"    <testcase classname="{suite}" name="{file}" file="{file}">"#);
            let lines = |is_error: bool| {
                let chosen = findings.iter().filter(move |finding| finding.is_error() == is_error);
                chosen.map(|finding| xml(&format!("{}: {finding}", finding.severity)))
            };
            // Readers show one verdict for a test, so a failure takes the errors in with it.
            let faults: Vec<String> = failures.iter().map(|error| xml(&error.to_string())).chain(lines(true)).collect();
            if let Some(first) = faults.first() {
                let (tag, count) = if failures.is_empty() { ("failure", &mut failed) } else { ("error", &mut broken) };
                *count += 1;
                let _ = writeln!(cases, r#"      <{tag} message="{first}">{}</{tag}>"#, faults.join("\n"));
            }
            let remarks: Vec<String> = lines(false).collect();
            if !remarks.is_empty() {
                let _ = writeln!(cases, "      <system-out>{}</system-out>", remarks.join("\n"));
            }
            cases += "    </testcase>\n";
        }
        let counts = format!(r#"name="{suite}" tests="{}" failures="{failed}" errors="{broken}""#, self.files.len());
        let head = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
        format!("{head}\n<testsuites {counts}>\n  <testsuite {counts}>\n{cases}  </testsuite>\n</testsuites>\n")
    }

    /// Workflow commands, one a line, that GitHub Actions shows on the files. It shows few, so the worst come first.
    pub fn github(&self) -> Vec<String> {
        let command = |level: &str, file: &str, title: &str, text: &str| {
            let file = workflow_text(file).replace(':', "%3A").replace(',', "%2C");
            format!("::{level} file={file},title=rigline {title}::{}", workflow_text(text))
        };
        let mut lines = Vec::new();
        for (file, report) in &self.files {
            lines.extend(report.failures.iter().map(|error| command("error", file, "failed", &error.to_string())));
        }
        for (severity, level) in
            [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Info, "notice")]
        {
            for Located { file, finding } in self.findings().filter(|located| located.finding.severity == severity) {
                lines.push(command(level, file, &finding.rule.to_string(), &format!("{file}: {finding}")));
            }
        }
        lines
    }
}

fn workflow_text(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn xml(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            // XML has no way to write most of these.
            c if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => escaped.extend(c.escape_default()),
            c => escaped.push(c),
        }
    }
    escaped
}
