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
    is_gross: bool,
    /// Follows the joint's name, or is a whole clause if there is no joint.
    what: String,
    remedy: &'static str,
}

impl Finding {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl Fault {
    pub fn new(value: f64, what: impl Into<String>, remedy: &'static str) -> Self {
        Self { node: None, frames: None, value, is_gross: false, what: what.into(), remedy }
    }

    pub fn at(self, node: usize) -> Self {
        Self { node: Some(node), ..self }
    }

    pub fn on(self, frames: RangeInclusive<usize>) -> Self {
        Self { frames: Some([*frames.start(), *frames.end()]), ..self }
    }

    pub fn remedy(self, remedy: &'static str) -> Self {
        Self { remedy, ..self }
    }

    /// A gross fault is an error unless the settings say otherwise.
    pub fn gross_if(self, is_gross: bool) -> Self {
        Self { is_gross, ..self }
    }

    fn coincides(&self, other: &Self) -> bool {
        match (self.frames, other.frames) {
            (Some([first, last]), Some([from, to])) => first <= to && from <= last,
            _ => self.remedy == other.remedy,
        }
    }
}

/// The worst fault, and those that share a joint or a moment with it.
struct Cluster {
    worst: Fault,
    nodes: HashSet<Option<usize>>,
    others: usize,
}

pub(super) fn of_faults(
    scene: &Scene,
    clip: Option<&Clip>,
    rule: Rule,
    mut faults: Vec<Fault>,
    settings: &Settings,
) -> Vec<Finding> {
    faults.retain(|fault| fault.value.is_finite());
    faults.sort_by(|a, b| b.is_gross.cmp(&a.is_gross).then(b.value.total_cmp(&a.value)));
    let mut clusters: Vec<Cluster> = Vec::new();
    for fault in faults {
        let recurs = |cluster: &Cluster| clip.is_some() && cluster.nodes.contains(&fault.node);
        match clusters.iter_mut().find(|cluster| recurs(cluster) || cluster.worst.coincides(&fault)) {
            Some(cluster) => {
                cluster.nodes.insert(fault.node);
                cluster.others += 1;
            }
            None => clusters.push(Cluster { nodes: HashSet::from([fault.node]), worst: fault, others: 0 }),
        }
    }
    let finding = |cluster: Cluster| {
        let Fault { node, frames, value, is_gross, .. } = cluster.worst;
        let joint = node.map(|node| scene.nodes[node].name.clone());
        Some(Finding {
            clip: clip.map(|clip| clip.name.clone()),
            rule,
            severity: settings.severity(rule, is_gross)?,
            message: cluster.message(joint.as_deref()),
            joint,
            frames,
            value: (value * 1e4).round() / 1e4,
        })
    };
    clusters.into_iter().filter_map(finding).collect()
}

impl Cluster {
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
