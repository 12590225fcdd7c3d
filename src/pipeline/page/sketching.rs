//! The job that gets one take ready for the page.

use std::path::Path;

use rigline_anim::check::{Finding, Settings, check_clip};
use rigline_base::error::Result;
use rigline_scene::Clip;
use serde::{Deserialize, Serialize};

use crate::{
    asset,
    pipeline::BakeClip,
    render::{Sketch, SkinShape},
    worker::Job,
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sketching {
    pub(super) take: BakeClip,
    pub(super) clip: String,
    /// `None` for a take that the store has no record of, as on a fresh clone. It is checked again.
    pub(super) findings: Option<Vec<Finding>>,
    pub(super) checks: Settings,
    pub(super) most_triangles: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sketched {
    pub sketch: Sketch,
    pub shape: Option<SkinShape>,
    pub findings: Vec<Finding>,
}

impl Job for Sketching {
    const KIND: &str = "sketch";
    type Output = Sketched;

    fn file(&self) -> &Path {
        &self.take.file
    }

    fn run(self, _: &dyn Fn(usize, usize)) -> Result<Self::Output> {
        self.take.with(|scene, rigging, clip| {
            let findings = self.findings.unwrap_or_else(|| {
                // Checks go by the name too.
                let clip = Clip { name: self.clip, ..clip.cloned().unwrap_or_default() };
                check_clip(scene, asset::anatomy(scene, &self.take.file, None).ok().as_ref(), &clip, &self.checks)
            });
            let baked = rigging.record(scene, clip, self.take.detail);
            let marked = findings.iter().map(|finding| finding.joint.as_deref());
            let (sketch, shape) = Sketch::of(&baked, marked, self.most_triangles);
            Sketched { sketch, shape, findings }
        })
    }
}
