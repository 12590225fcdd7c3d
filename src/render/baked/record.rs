//! Plays a clip once, and keeps what drawing needs.

use glam::{DAffine3, DVec3};
use rigline_anim::motion::{BodyPose, Contacts};
use rigline_scene::{Clip, Notes, Scene, Transform};

use super::{BakedClip, Foot, Moment, Rigging, Stage};
use crate::{
    asset::Warning,
    render::{
        mesh::{Detail, Gathered},
        packed::Packed,
    },
};

/// Bounds a baked clip to some tens of megabytes: ten minutes of 50 nodes at 30 frames a second.
const MOST_NODE_SAMPLES: usize = 900_000;
/// The mesh is measured on about this many frames.
const MESH_PROBES: usize = 8;

impl Rigging {
    /// `scene` is the one that this is the rigging of. With no clip, the baked clip shows its rest pose.
    pub fn record(&self, scene: &Scene, clip: Option<&Clip>, detail: Detail) -> BakedClip {
        let still = Clip::default();
        let played = clip.unwrap_or(&still);
        let (duration, rate, mut notes) = (played.duration, played.rate(), Notes::default());
        let last_frame = (duration * rate - 0.01).ceil().clamp(0.0, f64::from(u32::MAX)) as usize;
        let step = last_frame.div_ceil((MOST_NODE_SAMPLES / scene.nodes.len().max(30)).max(2)).max(1);
        if step > 1 {
            notes.add(format!("the clip is so long that poses are blended from one frame in {step}"), "");
        }
        let (samples, sample_rate) = (last_frame.div_ceil(step) + 1, rate / step as f64);

        // A prop has nothing else to show.
        let detail = if self.anatomy.is_none() { detail.max(Detail::Silhouette) } else { detail };
        let mut gathered = Gathered::of(scene, played, self, detail, &mut notes);
        let (mut places, mut locals, mut poses) = (Vec::new(), Packed::default(), Vec::new());
        for sample in 0..samples {
            let pose = scene.pose(played, (sample as f64 / sample_rate).min(duration));
            let world = scene.world(&pose);
            places.extend(self.anchors.iter().map(|&(node, place)| world[node].transform_point3(place)));
            locals.extend(self.anchors[..self.joints.len()].iter().map(|&(node, _)| flatten(pose.locals[node])));
            poses
                .extend(self.anatomy.iter().map(|body| BodyPose { turns: Vec::new(), positions: body.locate(&world) }));
            gathered.iter_mut().for_each(|gathered| gathered.record(&pose, &world));
        }

        let contacts = self.anatomy.as_ref().filter(|_| samples > 1).map(|a| Contacts::find(a, &poses, sample_rate));
        let contacts = contacts.unwrap_or_default();
        let probes = (0..samples).step_by(samples.div_ceil(MESH_PROBES));
        let mut stage = match &self.anatomy {
            Some(anatomy) => Stage::for_body(anatomy, &poses, contacts.ground_velocity),
            None => Stage::for_prop(gathered.iter().flat_map(|mesh| probes.clone().flat_map(|at| mesh.places(at)))),
        };
        let to_stage: DAffine3 = stage.map();
        let mesh = gathered.map(|gathered| gathered.finish(to_stage));
        let staged = |place: &DVec3| to_stage.transform_point3(*place).as_vec3();
        let body =
            |sample: usize| self.slots.iter().map(|slot| staged(&places[sample * self.anchors.len() + slot])).collect();
        let skinned = probes.filter_map(|sample| Some((sample, mesh.as_ref()?.skin(Moment::at(sample)).places)));
        stage.frame(&(0..samples).map(body).collect::<Vec<_>>(), &skinned.collect::<Vec<_>>(), sample_rate, duration);

        BakedClip {
            clip: clip.map(|clip| clip.name.clone()),
            duration,
            rate,
            frames: last_frame + 1,
            joints: self.joints.clone(),
            warnings: Warning::list(&notes),
            bones: self.bones.clone(),
            head: self.head,
            feet: self.feet(&contacts),
            spectrum: self.spectrum.clone(),
            stage,
            mesh,
            samples,
            sample_rate,
            places: places.iter().map(|place| staged(place).to_array()).collect(),
            locals,
        }
    }

    fn feet(&self, contacts: &Contacts) -> Vec<Foot> {
        let feet = contacts.feet.iter().map(|falls| Foot {
            sole: falls.foot.sole.iter().map(|&point| self.slots[point]).collect(),
            stances: falls.stances.iter().map(|stance| [stance.first, stance.last()]).collect(),
        });
        feet.collect()
    }
}

fn flatten(Transform { translation: t, rotation: r, scale: s }: Transform) -> [f32; 10] {
    [t.x, t.y, t.z, r.x, r.y, r.z, r.w, s.x, s.y, s.z].map(|number| number as f32)
}
