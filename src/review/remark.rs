//! A sentence for the user, and how it is meant.

use std::fmt::Display;

use rigline_anim::check::{Finding, Severity};
use rigline_base::error::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Accent,
    Good,
    Warning,
    Bad,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remark {
    pub tone: Tone,
    pub text: String,
}

impl Tone {
    pub fn says(self, text: impl Display) -> Remark {
        Remark { tone: self, text: text.to_string() }
    }

    pub fn of(severity: Severity) -> Self {
        match severity {
            Severity::Info => Self::Faint,
            Severity::Warning => Self::Warning,
            Severity::Error => Self::Bad,
        }
    }
}

impl From<&Error> for Remark {
    fn from(error: &Error) -> Self {
        Tone::Bad.says(format_args!("error: {error}"))
    }
}

impl From<&Finding> for Remark {
    fn from(finding: &Finding) -> Self {
        Tone::of(finding.severity).says(format_args!("{}: {}", finding.severity, finding.message))
    }
}
