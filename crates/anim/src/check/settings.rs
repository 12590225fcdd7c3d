//! Severities and limits that differ from the defaults.

use std::collections::BTreeMap;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Rule, Severity};

/// Severities and limits by rule.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "BTreeMap<Rule, RuleSettings>")]
#[schemars(rename = "Checks")]
pub struct Settings(BTreeMap<Rule, RuleSettings>);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RuleSettings {
    /// The severity of every finding of the rule. By default gross faults are errors, and others warnings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    severity: Option<Level>,
    /// The largest value that passes: metres, degrees, seconds, a ratio or a count, as the rule measures.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0))]
    limit: Option<f64>,
    /// For `naming`: a regular expression that the whole of each joint's name must match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pattern: Option<Pattern>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Level {
    Off,
    Info,
    Warning,
    Error,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(super) struct Pattern {
    pub text: String,
    pub whole: Regex,
}

impl Settings {
    /// Takes on all that `over` sets, and keeps the rest.
    pub fn overlay(&mut self, over: &Self) {
        for (&rule, over) in &over.0 {
            let under = self.0.entry(rule).or_default();
            under.severity = over.severity.or(under.severity);
            under.limit = over.limit.or(under.limit);
            under.pattern = over.pattern.clone().or(under.pattern.take());
        }
    }

    /// `None` if the rule is off.
    pub(super) fn severity(&self, rule: Rule, usual: Severity) -> Option<Severity> {
        match self.0.get(&rule).and_then(|settings| settings.severity) {
            None => Some(usual),
            Some(Level::Off) => None,
            Some(Level::Info) => Some(Severity::Info),
            Some(Level::Warning) => Some(Severity::Warning),
            Some(Level::Error) => Some(Severity::Error),
        }
    }

    pub(super) fn limit(&self, rule: Rule) -> Option<f64> {
        self.0.get(&rule)?.limit
    }

    pub(super) fn pattern(&self) -> Option<&Pattern> {
        self.0.get(&Rule::Naming)?.pattern.as_ref()
    }
}

impl TryFrom<BTreeMap<Rule, RuleSettings>> for Settings {
    type Error = String;

    fn try_from(rules: BTreeMap<Rule, RuleSettings>) -> Result<Self, String> {
        for (&rule, RuleSettings { limit, pattern, .. }) in &rules {
            if limit.is_some()
                && matches!(
                    rule,
                    Rule::CalibrationPose
                        | Rule::OffPrompt
                        | Rule::MissedConstraint
                        | Rule::DuplicateNames
                        | Rule::MissingTextures
                        | Rule::Naming
                )
            {
                return Err(format!("`{rule}` takes no limit"));
            }
            if limit.is_some_and(|limit| !limit.is_finite() || limit < 0.0) {
                return Err(format!("the limit of `{rule}` must be a number, 0 or more"));
            }
            if pattern.is_some() && rule != Rule::Naming {
                return Err(format!("`{rule}` takes no pattern: only `naming` does"));
            }
        }
        Ok(Self(rules))
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match Regex::new(&text).and_then(|_| Regex::new(&format!("^(?:{text})$"))) {
            Ok(whole) => Ok(Self { text, whole }),
            Err(error) => {
                let error = error.to_string();
                let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
                Err(format!("the pattern is not a regular expression: {cause}"))
            }
        }
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.text
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}
