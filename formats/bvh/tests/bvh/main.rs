//! BVH, through the crate's public interface.

#![allow(clippy::unwrap_used)]

mod damage;
mod reading;
mod writing;

use glam::DVec3;
use proptest::test_runner::{Config, RngSeed};
use rigline_scene::{Imported, Scene, Space};

const METRES: Space = Space::STANDARD;

/// In its second frame the hips have moved and turned left, and the leg has swung forward.
const LEG: &str = "HIERARCHY
ROOT Hips
{
  OFFSET 0 2 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Leg
  {
    OFFSET 0.5 0 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 0 -1.5 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.0333333
0 2 0 0 0 0 0 0 0
1.5 2 0 0 0 90 0 -90 0
";

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn read(text: impl AsRef<[u8]>) -> Imported {
    rigline_bvh::read(text.as_ref(), METRES).unwrap()
}

fn position(scene: &Scene, name: &str, time: f64) -> DVec3 {
    let node = scene.nodes.iter().position(|node| node.name == name).expect(name);
    scene.world(&scene.pose(&scene.clips[0], time))[node].translation
}

#[track_caller]
fn assert_near(found: DVec3, wanted: impl Into<DVec3>) {
    let wanted = wanted.into();
    assert!(found.distance(wanted) < 1e-4, "{found} is not {wanted}");
}
