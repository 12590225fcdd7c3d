//! Where a body is asked to go and what it is asked to reach, as drawn over it.

use glam::{DVec3, Vec3};
use ratatui::layout::{Position, Rect};

use super::{BakedClip, Capabilities, Plot};

/// In the world, in metres.
#[derive(Debug, Clone, Default)]
pub struct Guides {
    /// Points on the floor, as X and Z. The path starts where the rig rests.
    pub path: Vec<[f64; 2]>,
    pub goals: Vec<[f64; 3]>,
    pub cursor: Option<DVec3>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Marker {
    Waypoint,
    Goal,
    Cursor,
}

impl Guides {
    /// In stage space, with the cursor last.
    pub(super) fn markers(&self, baked: &BakedClip) -> Vec<(Vec3, Marker)> {
        let stage = &baked.stage;
        let on_floor = |&[x, z]: &[f64; 2]| (stage.to_stage(DVec3::new(x, 0.0, z)).with_y(0.0), Marker::Waypoint);
        let goals = self.goals.iter().map(|&goal| (stage.to_stage(goal.into()), Marker::Goal));
        let cursor = self.cursor.map(|cursor| (stage.to_stage(cursor), Marker::Cursor));
        self.path.iter().map(on_floor).chain(goals).chain(cursor).collect()
    }

    /// In stage space: the legs of the path, and a plumb line under each other marker, which shows its height.
    pub(super) fn lines(&self, baked: &BakedClip) -> Vec<[Vec3; 2]> {
        let mut last = baked.stage.to_stage(baked.home()).with_y(0.0);
        let line = |(place, marker): (Vec3, Marker)| match marker {
            Marker::Waypoint => [std::mem::replace(&mut last, place), place],
            Marker::Goal | Marker::Cursor => [place.with_y(0.0), place],
        };
        self.markers(baked).into_iter().map(line).collect()
    }
}

impl Plot<'_> {
    /// The directions in the world that are right and up on the screen.
    pub fn axes(&self) -> [DVec3; 2] {
        let (stage, turn) = (&self.baked.stage, self.lens_for(glam::Vec2::ONE).turn);
        [0, 1].map(|axis| (stage.to_world(turn.row(axis)) - stage.to_world(Vec3::ZERO)).normalize_or_zero())
    }

    /// Whether a place in the world is in sight, and not on the very edge. The camera must not be panned.
    pub fn shows(&self, area: Rect, graphics: Option<Capabilities>, place: DVec3) -> bool {
        let (lens, _) = self.aim(area, area.as_position(), graphics);
        let dot = lens.project(self.baked.stage.to_stage(place)).truncate();
        (dot - lens.centre).abs().cmple(lens.centre * 0.98).all()
    }

    /// The place in the world that is drawn on a cell, and is as far from the eye as `near`. It is exact in the front,
    /// side and top views.
    pub fn place_at(&self, area: Rect, cell: Position, graphics: Option<Capabilities>, near: DVec3) -> DVec3 {
        let (lens, dot) = self.aim(area, cell, graphics);
        let near = self.baked.stage.to_stage(near);
        let way = (dot - lens.project(near).truncate()) / lens.scale;
        self.baked.stage.to_world(near + lens.turn.row(0) * way.x - lens.turn.row(1) * way.y)
    }
}
