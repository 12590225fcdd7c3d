//! `rigline run` and the commands around it. No test depends on what motion the model makes.

mod approvals;
#[cfg(unix)]
mod checks;
mod config;
mod damage;
mod exports;
mod farms;
mod incremental;
mod options;
mod packs;
mod queue;
mod rejections;
mod report;
mod resume;
mod staleness;
mod versions;

use std::{collections::BTreeMap, fs};

use serde_json::Value;

use crate::{
    rigs::{animated, glb, read_glb},
    scratch::{Scratch, fixture},
};

const CONVERT: &str = "jobs: { all: { convert: {} } }";
const WALK: &str = "jobs: { moves: { generate: { prompts: { walk: a lamp walks }, takes: 2 } } }";
const TO_GLB: &str = "exports: [{ path: 'out/{folder}/{asset}.glb' }]";
const AUTOMATIC: &str = "approval: automatic";
const LENIENT: &str = "checks: [{ rules: { foot_slide: &w { severity: warning }, ground_penetration: *w, hovering: *w, \
                       pop: *w, jitter: *w, frozen: *w, loop_seam: *w, bone_stretch: *w, off_prompt: { severity: info } } }]";

impl Scratch {
    /// A project whose assets are in `art/`.
    fn configure(&self, lines: &[&str]) -> &Self {
        self.write("pipeline.yaml", format!("version: 1\nassets: {{ root: art }}\n{}\n", lines.join("\n")))
    }

    fn clips(&self, file: &str) -> Vec<String> {
        read_glb(&self.read(file)).clips.iter().map(|clip| clip.name.clone()).collect()
    }

    fn exports(&self) -> BTreeMap<String, Vec<u8>> {
        self.files("out").into_iter().map(|name| (name.clone(), self.read(format!("out/{name}")))).collect()
    }

    fn slot(&self, clip: &str) -> Value {
        let status = self.run("status --json").json();
        status["slots"].as_array().unwrap().iter().find(|slot| slot["clip"] == clip).unwrap().clone()
    }

    fn seeds(&self, clip: &str) -> Vec<u64> {
        let slot = self.slot(clip);
        let takes = slot["takes"].as_array().unwrap().iter();
        let mut seeds: Vec<u64> = takes.map(|take| take["provenance"]["seed"].as_u64().unwrap()).collect();
        seeds.sort();
        seeds
    }

    /// Leaves what a fresh clone would have.
    fn forget(&self) -> &Self {
        [".rigline", ".cache", "out"].into_iter().for_each(|folder| drop(fs::remove_dir_all(self.path(folder))));
        self
    }
}

/// A lamp with no clips, whose `walk` has two takes to review.
fn with_takes() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("art/lamp.glb", fixture("lamp")).configure(&[WALK, LENIENT, TO_GLB]).run("run").exits(0);
    scratch
}

/// A lamp with the clips `sway` and `hop`.
fn with_clips(lines: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("art/lamp.glb", glb(animated("lamp"))).configure(lines);
    scratch
}

/// A small asset, which differs with `number`.
fn arm(number: usize) -> String {
    let frames: String = (0..10).map(|frame| format!("0 0 0 {0} 0 0 0 {0} 0\n", frame + number)).collect();
    format!(
        "HIERARCHY\nROOT base\n{{\nOFFSET 0 0 0\nCHANNELS 6 Xposition Yposition Zposition Yrotation Xrotation Zrotation\n\
         JOINT elbow\n{{\nOFFSET 0 50 0\nCHANNELS 3 Zrotation Xrotation Yrotation\nEnd Site\n{{\nOFFSET 0 50 0\n}}\n}}\n}}\n\
         MOTION\nFrames: 10\nFrame Time: 0.0333333\n{frames}"
    )
}

/// Five small assets to convert, and a lamp to animate.
fn with_all_kinds() -> Scratch {
    let scratch = Scratch::new();
    for number in 0..5 {
        scratch.write(format!("art/arms/{number}.bvh"), arm(number));
    }
    let jobs = "jobs:\n  arms: { assets: arms, convert: {} }\n  \
                lamp: { assets: lamp.glb, generate: { prompts: { walk: a lamp walks } } }";
    let exports = "exports: [{ path: 'out/{folder}/{asset}.gltf' }, { path: 'out/{asset}@{clip}.fbx' }]";
    scratch.write("art/lamp.glb", fixture("lamp")).configure(&[AUTOMATIC, jobs, LENIENT, exports]);
    scratch
}
