//! Animation clips.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use crate::{Curve, Properties, Remainder, Setting};

/// Tracks that play together. A node without a track keeps its rest value.
#[derive(Debug, Clone, Default)]
pub struct Clip {
    pub name: String,
    /// Where the clip begins on its source's timeline, in seconds. Key times count from there.
    pub start: f64,
    /// In seconds. The clip plays from 0 to here.
    pub duration: f64,
    /// Frames a second, if the source states or shows it.
    pub frame_rate: Option<f64>,
    pub tracks: Vec<Track>,
    pub properties: Properties,
    pub remainder: Remainder,
}

#[derive(Debug, Clone)]
pub struct Track {
    pub node: usize,
    pub channel: Channel,
    pub remainder: Remainder,
}

/// What a track drives. Transforms are relative to the node's parent.
#[derive(Debug, Clone, PartialEq)]
pub enum Channel {
    Translation(Curve<DVec3>),
    Rotation(Curve<DQuat>),
    Scale(Curve<DVec3>),
    /// The weight of a blend shape of the node's mesh.
    Weight {
        shape: usize,
        curve: Curve<f64>,
    },
    /// A custom property of the node; `component` picks one number of a vector.
    Property {
        name: String,
        component: Option<usize>,
        curve: Curve<f64>,
    },
    /// The node's visibility, or a setting of its camera or light.
    Setting {
        setting: Setting,
        curve: Curve<f64>,
    },
}

impl Clip {
    /// For clips whose source has no frame rate.
    pub const DEFAULT_FRAME_RATE: f64 = 30.0;

    pub fn rate(&self) -> f64 {
        self.frame_rate.unwrap_or(Self::DEFAULT_FRAME_RATE)
    }

    /// The time of every frame, both ends included. A last frame that falls short is kept short.
    pub fn frame_times(&self) -> Arc<[f64]> {
        let rate = self.rate();
        let last = (self.duration * rate - 0.01).ceil().max(0.0) as usize;
        (0..=last).map(|frame| if frame == last { self.duration } else { frame as f64 / rate }).collect()
    }
}

impl Track {
    pub fn new(node: usize, channel: Channel) -> Self {
        Self { node, channel, remainder: Remainder::default() }
    }
}

impl Channel {
    pub fn times(&self) -> &Arc<[f64]> {
        match self {
            Self::Translation(curve) | Self::Scale(curve) => &curve.times,
            Self::Rotation(curve) => &curve.times,
            Self::Weight { curve, .. } | Self::Property { curve, .. } | Self::Setting { curve, .. } => &curve.times,
        }
    }
}
