//! From one candidate's poses to its checked clip.

use rigline_anim::motion::{
    Playback, Repair, clip_of_poses,
    collision::{clear_arms, lift_limbs},
    poses_of_clip, repair,
};
use rigline_base::error::Result;
use rigline_scene::Clip;

use super::{GeneratedTake, Maker, Object, Sequence, gait, penalty_of};
use crate::{FRAME_RATE, GenerateOptions, Provenance, Request, Sample, Segment, Travel};

/// A sample with less agreement does not show its prompt.
const LEAST_AGREEMENT: f64 = 0.25;
/// In body sizes: a planted foot that slides this far is worth a warning.
const SLIDE: f64 = 0.03;

impl Maker<'_> {
    pub(super) fn finish(&self, mut sample: Sample, mut sequence: Sequence, seed: u64) -> Result<GeneratedTake> {
        let Request { scene, anatomy, options, ref direction, .. } = self.request;
        let mut missed = Vec::from_iter(gait::pace(&mut sequence, direction, anatomy, sample.is_loop));
        if let Some(steps) = direction.lay_on_route(&mut sequence.poses) {
            (sequence.steps, sample.is_loop) = (steps, false);
        }
        if options.root_motion && sample.segments.iter().any(|segment| segment.is_cycle) && !sequence.moves() {
            sample.notes.add_count("the clip plays in place, as no steps imply a speed", 1);
        }
        let is_loop = options.is_loop || sample.is_loop && !options.raw;
        let mut clip = self.key(&sample, sequence, is_loop)?;
        clip.name = self.name.into();
        if direction.can_be_missed() {
            missed.extend(direction.misses(&poses_of_clip(scene, anatomy, &clip, &clip.frame_times())));
        }
        let card = self.model.card();
        let provenance = Provenance {
            version: Provenance::VERSION,
            options: GenerateOptions { is_loop, ..self.asked.of_take(seed) },
            missed,
            airborne: sample.segments.iter().any(|segment| segment.is_airborne),
            off_prompt: sample.agreement.is_some_and(|agreement| agreement < LEAST_AGREEMENT)
                && !direction.can_be_missed(),
            action: sample.action,
            model: card.name.into(),
            model_hash: card.hash.into(),
            licence: card.licence.into(),
        };
        provenance.record_in(&mut clip);

        let playback = Playback::new(scene, anatomy, &clip);
        let findings = self.checker.check_playback(&playback);
        let penalty = penalty_of(&findings) + (playback.contacts.longest_slide() / SLIDE).min(1.0);
        Ok(GeneratedTake { clip, provenance, findings, penalty, notes: sample.notes })
    }

    /// Loops, plants and moves the poses, and keys them on the rig.
    fn key(&self, sample: &Sample, mut sequence: Sequence, is_loop: bool) -> Result<Clip> {
        let Request { scene, anatomy, options, ref kept, ref direction } = self.request;
        if is_loop && !sample.is_loop {
            sequence.close_loop(anatomy);
        }
        // Planting moves a key pose a little, so it is held again after that.
        direction.hold_key_poses(&mut sequence.poses);
        self.ground.iter().for_each(|ground| ground.plant(&mut sequence, is_loop));
        self.hands.iter().for_each(|hands| hands.pose(anatomy, &mut sequence.poses, is_loop));
        self.jaw.iter().for_each(|jaw| jaw.pose(anatomy, &mut sequence.poses));
        if let Some(shape) = &self.shape {
            clear_arms(anatomy, shape, shape.floor, &mut sequence.poses, FRAME_RATE);
            lift_limbs(anatomy, shape, shape.floor, &mut sequence.poses, FRAME_RATE);
        }
        direction.hold_key_poses(&mut sequence.poses);
        let any = |test: fn(&Segment) -> bool| sample.segments.iter().any(test);
        match kept {
            Some(kept) if !any(|segment| segment.travel == Travel::InPoses) => {
                let times: Vec<f64> = (0..sequence.poses.len()).map(|frame| frame as f64 / FRAME_RATE).collect();
                sequence.follow(kept.path(scene, anatomy, &times));
            }
            _ if direction.route.is_some() => sequence.travel(),
            _ if kept.is_some() || options.root_motion || any(|segment| segment.is_turning) => sequence.travel(),
            _ => {}
        }
        direction.reach_and_look(&mut sequence.poses, is_loop);
        let mut clip = clip_of_poses(scene, anatomy, &sequence.poses, FRAME_RATE);
        let can_travel = self.object.is_none_or(Object::can_travel);
        if options.root_motion
            && can_travel
            && scene.ancestors(anatomy.points[0].node).any(|node| scene.nodes[node].is_joint)
        {
            repair(scene, anatomy, &mut clip, &[Repair::ExtractRootMotion])?;
        }
        Ok(match kept {
            Some(kept) => kept.restore(scene, &clip),
            None => clip,
        })
    }
}
