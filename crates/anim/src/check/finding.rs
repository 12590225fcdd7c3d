//! Findings, and how the many traces of one fault become one finding.

use std::{collections::HashSet, fmt, ops::RangeInclusive};

use rigline_scene::{Clip, Scene};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Settings;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    FootSlide,
    GroundPenetration,
    Hovering,
    Pop,
    Jitter,
    Frozen,
    LoopSeam,
    BoneStretch,
    SelfIntersection,
    CalibrationPose,
    OffPrompt,
    MissedConstraint,
    Weights,
    Influences,
    Scale,
    DuplicateNames,
    MissingTextures,
    JointBudget,
    Naming,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Info,
    Warning,
    Error,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// `None` for a fault of the rig.
    pub clip: Option<String>,
    pub rule: Rule,
    pub severity: Severity,
    /// `None` for the whole body.
    pub joint: Option<String>,
    /// The first and the last, counted from 0 at the start of the clip.
    pub frames: Option<[usize; 2]>,
    /// The size of the fault, in the unit that the message gives.
    pub value: f64,
    /// What is wrong, where, and what to do about it.
    pub message: String,
}

/// What a rule sees at one joint and one time.
pub(super) struct Fault {
    node: Option<usize>,
    frames: Option<[usize; 2]>,
    value: f64,
    /// Unless the settings say otherwise.
    severity: Severity,
    /// Follows the joint's name, or is a whole clause if there is no joint.
    what: String,
    remedy: &'static str,
}

impl Finding {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Whether a person must see the clip before it ships. A sound clip of the wrong motion is as bad as a broken one.
    pub fn needs_review(&self) -> bool {
        self.is_error() || self.rule == Rule::OffPrompt && self.severity == Severity::Warning
    }
}

impl Fault {
    pub fn new(value: f64, what: impl Into<String>, remedy: &'static str) -> Self {
        Self { node: None, frames: None, value, severity: Severity::Warning, what: what.into(), remedy }
    }

    pub fn at(self, node: usize) -> Self {
        Self { node: Some(node), ..self }
    }

    pub fn on(self, frames: RangeInclusive<usize>) -> Self {
        Self { frames: Some([*frames.start(), *frames.end()]), ..self }
    }

    pub fn gross_if(self, is_gross: bool) -> Self {
        if is_gross { Self { severity: Severity::Error, ..self } } else { self }
    }

    /// Whether all of it is after this frame.
    pub fn is_after(&self, frame: usize) -> bool {
        self.frames.is_none_or(|[first, _]| first > frame)
    }

    pub fn harmless(self) -> Self {
        Self { severity: Severity::Info, ..self }
    }
}

/// Faults that are linked by sharing a joint or a moment or, in a rig, a remedy.
struct Cluster {
    worst: Fault,
    nodes: HashSet<Option<usize>>,
    last_frame: Option<usize>,
    others: usize,
}

/// Worst first.
fn clusters(mut faults: Vec<Fault>) -> Vec<Cluster> {
    faults.sort_by_key(|fault| fault.frames);
    let mut clusters: Vec<Cluster> = Vec::new();
    for fault in faults.into_iter().filter(|fault| fault.value.is_finite()) {
        let Fault { node, frames, remedy, .. } = fault;
        let is_linked = |cluster: &mut Cluster| match frames {
            Some([first, _]) => cluster.last_frame >= Some(first) || cluster.nodes.contains(&node),
            None => cluster.worst.remedy == remedy,
        };
        let own = Cluster { worst: fault, nodes: [node].into(), last_frame: frames.map(|[_, last]| last), others: 0 };
        let joined = clusters.extract_if(.., is_linked).chain([own]).reduce(Cluster::join);
        clusters.extend(joined);
    }
    clusters.sort_by(|a, b| b.worst.severity.cmp(&a.worst.severity).then(b.worst.value.total_cmp(&a.worst.value)));
    clusters
}

pub(super) fn of_faults(
    scene: &Scene,
    clip: Option<&Clip>,
    rule: Rule,
    faults: Vec<Fault>,
    settings: &Settings,
) -> Vec<Finding> {
    let finding = |cluster: Cluster| {
        let Fault { node, frames, value, severity, .. } = cluster.worst;
        let joint = node.map(|node| scene.nodes[node].name.clone());
        let unnamed = node.filter(|&node| scene.nodes[node].name.is_empty()).map(|node| format!("node {node}"));
        Some(Finding {
            clip: clip.map(|clip| clip.name.clone()),
            rule,
            severity: settings.severity(rule, severity)?,
            message: cluster.message(unnamed.as_deref().or(joint.as_deref())),
            joint,
            frames,
            value: (value * 1e4).round() / 1e4,
        })
    };
    clusters(faults).into_iter().filter_map(finding).collect()
}

impl Cluster {
    fn join(mut self, other: Self) -> Self {
        self.nodes.extend(other.nodes);
        self.last_frame = self.last_frame.max(other.last_frame);
        self.others += other.others + 1;
        // Rounding must not change which of two equal faults is named, or a baseline would not know it.
        let bar = (self.worst.severity, self.worst.value * 1.001);
        if (other.worst.severity, other.worst.value) > bar { Self { worst: other.worst, ..self } } else { self }
    }

    fn message(&self, joint: Option<&str>) -> String {
        let Fault { what, remedy, frames, .. } = &self.worst;
        let joint = joint.map(|joint| format!("`{joint}` ")).unwrap_or_default();
        let when = match frames {
            Some([first, last]) if first == last => format!(" on frame {first}"),
            Some([first, last]) => format!(" on frames {first}-{last}"),
            None => String::new(),
        };
        let more = if self.others > 0 { format!(" (and {} more like it)", self.others) } else { String::new() };
        format!("{joint}{what}{when}{more}; {remedy}")
    }
}

/// A length as a person would say it.
pub(super) fn length(metres: f64) -> String {
    match metres {
        1.0.. => format!("{metres:.2} m"),
        0.01.. => format!("{:.1} cm", metres * 100.0),
        _ => format!("{:.1} mm", metres * 1000.0),
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Without its severity, which each kind of report shows in its own way.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(clip) = self.clip.as_ref().filter(|clip| !clip.is_empty()) {
            write!(f, "clip `{clip}`: ")?;
        }
        write!(f, "{} [{}]", self.message, self.rule)
    }
}
