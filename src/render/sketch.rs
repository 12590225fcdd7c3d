//! A baked clip's stick figure and the motion of its skin, small enough for a web page to hold hundreds.

use serde::{Deserialize, Serialize};

use super::{
    BakedClip, Framing,
    baked::Moment,
    digits,
    mesh::{SkinMotion, SkinShape},
};

/// Steps to a body's size, which is about 2 mm of a person.
const STEPS: f32 = 800.0;
/// A longer clip loses frames.
const MOST_POSES: usize = 1800;

/// In stage space. Point 0 is where the camera looks, and the others are those of the baked clip that are needed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sketch {
    seconds: f64,
    rate: f64,
    frames: usize,
    /// Two points, and 0, 1 or 2 for left, middle or right.
    bones: Vec<[usize; 3]>,
    /// Its joint, the two points that give its direction, and its radius.
    head: Option<([usize; 3], f32)>,
    /// The points of each sole, and the first and last frame of each of its stances.
    feet: Vec<(Vec<usize>, Vec<[usize; 2]>)>,
    /// The point of each joint that was asked for.
    marks: Vec<Option<usize>>,
    framing: Framing,
    tile: f32,
    belt: [f32; 3],
    poses: usize,
    poses_a_second: f64,
    steps: f32,
    /// For each coordinate of each point, a track of [`digits`] over the poses.
    motion: String,
    skin: Option<SkinMotion>,
}

impl Sketch {
    /// `marked` names the joints that are to be pointed out. The skin's shape comes apart, as takes share it.
    pub fn of<'a>(
        baked: &BakedClip,
        marked: impl IntoIterator<Item = Option<&'a str>>,
        most_triangles: usize,
    ) -> (Self, Option<SkinShape>) {
        let mut kept = Vec::new();
        let mut keep = |point: usize| {
            1 + kept.iter().position(|&known| known == point).unwrap_or_else(|| {
                kept.push(point);
                kept.len() - 1
            })
        };
        let bones = baked.bones.iter().filter(|bone| !bone.is_fine);
        let bones = bones.map(|b| [keep(b.from), keep(b.to), baked.joints[b.joint].side as usize]).collect();
        let head = baked.head.map(|head| ([head.joint, head.along[0], head.along[1]].map(&mut keep), head.radius));
        let frame = |sample: usize| baked.frame_at(sample as f64 / baked.sample_rate);
        let feet = baked.feet.iter().map(|foot| {
            let stances = foot.stances.iter().map(|stance| stance.map(frame)).collect();
            (foot.sole.iter().map(|&point| keep(point)).collect(), stances)
        });
        let feet = feet.collect();
        let marks = marked.into_iter().map(|name| baked.find_joint(name?).map(&mut keep)).collect();

        let step = baked.frames.div_ceil(MOST_POSES);
        let poses = (baked.frames - 1).div_ceil(step) + 1;
        let moments: Vec<Moment> = (0..poses).map(|pose| baked.moment(baked.time_of(pose * step))).collect();
        let mut motion = String::new();
        digits::put_path(moments.iter().map(|&moment| baked.stage.focus(moment, true)), STEPS, &mut motion);
        for point in kept {
            digits::put_path(moments.iter().map(|&moment| baked.place(point, moment)), STEPS, &mut motion);
        }
        let (shape, skin) = baked.mesh.as_ref().map(|mesh| mesh.sketch(&moments, most_triangles)).unzip();
        let sketch = Self {
            seconds: baked.duration,
            rate: baked.rate,
            frames: baked.frames,
            bones,
            head,
            feet,
            marks,
            framing: Framing::around([baked]),
            tile: baked.stage.tile,
            belt: baked.stage.belt,
            poses,
            poses_a_second: baked.rate / step as f64,
            steps: STEPS,
            motion,
            skin,
        };
        (sketch, shape)
    }
}
