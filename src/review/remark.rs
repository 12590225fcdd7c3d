//! A sentence for the user, and how it is meant.

use std::fmt::Display;

use rigline_anim::check::{Finding, Severity, repairs_for};
use rigline_base::error::Error;

use super::keys::{self, Command};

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
        let (tone, Finding { severity, message, .. }) = (Tone::of(finding.severity), finding);
        // The repair that its message gives as a command is ticked in the list that a key opens.
        match message.rsplit_once("; ").filter(|_| message.ends_with('`') && !repairs_for([finding]).is_empty()) {
            Some((fault, _)) => {
                tone.says(format_args!("{severity}: {fault}; {} repairs it", keys::of(Command::Repair)))
            }
            None => tone.says(format_args!("{severity}: {message}")),
        }
    }
}
