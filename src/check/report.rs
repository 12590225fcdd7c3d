//! The findings of many files, in the forms that people and CI services read.

use std::{collections::BTreeMap, path::Path};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use rigline_anim::check::{Finding, Severity};
use rigline_base::{
    error::{Error, Result},
    text::clean,
};
use serde::Serialize;

use crate::guard::Document;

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

    pub fn has_failure_in(&self, file: &str) -> bool {
        self.files.get(file).is_some_and(|report| !report.failures.is_empty())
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

    /// Writes JUnit XML with one test for each file. `command` is the one that ran, such as `check`.
    pub fn write_junit(&self, command: &str, path: &Path, overwrite: bool) -> Result<()> {
        let name = format!("rigline {command}");
        let (mut report, mut suite) = (quick_junit::Report::new(&name), TestSuite::new(&name));
        suite.add_test_cases(self.files.iter().map(|(file, found)| found.test_case(file, &name)));
        let xml = report.add_test_suite(suite).to_string().map_err(|error| {
            Error::new(format!("cannot make the report: {error}"), "report this as a bug in rigline").in_file(path)
        })?;
        Document::JunitReport.write(path, xml.as_bytes(), overwrite)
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

impl FileReport {
    /// Errors fail it, and lesser findings are its output.
    fn test_case(&self, file: &str, suite: &str) -> TestCase {
        let lines = |is_error: bool| {
            let chosen = self.findings.iter().filter(move |finding| finding.is_error() == is_error);
            chosen.map(|finding| xml_text(&format!("{}: {finding}", finding.severity)))
        };
        // Readers show one verdict for a test, so a failure takes the errors in with it.
        let failures = self.failures.iter().map(|error| xml_text(&error.to_string()));
        let (faults, remarks) = (Vec::from_iter(failures.chain(lines(true))), Vec::from_iter(lines(false)));
        let mut case = TestCase::new(xml_text(file), TestCaseStatus::success());
        case.set_classname(suite).extra.insert("file".into(), xml_text(file).into());
        if let Some(first) = faults.first() {
            let kind = if self.failures.is_empty() { NonSuccessKind::Failure } else { NonSuccessKind::Error };
            case.status = TestCaseStatus::non_success(kind);
            case.status.set_message(first).set_description(faults.join("\n"));
        }
        if !remarks.is_empty() {
            case.set_system_out(remarks.join("\n"));
        }
        case
    }
}

fn workflow_text(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

/// A user's text on one line, with escapes for the characters that XML cannot hold.
fn xml_text(text: &str) -> String {
    clean(text).replace('\u{fffe}', r"\u{fffe}").replace('\u{ffff}', r"\u{ffff}")
}
