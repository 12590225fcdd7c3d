//! Round trips of random scenes.

use glam::{DQuat, Vec3};
use proptest::{
    prelude::*,
    test_runner::{RngAlgorithm, TestRng},
};
use rigline_scene::*;

use crate::{DVec3, scenes::*};

pub struct Dice(TestRng);

impl Dice {
    pub fn new(seed: u8) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }

    fn number(&mut self) -> f64 {
        self.below(2001) as f64 / 1000.0 - 1.0
    }

    fn vector(&mut self) -> DVec3 {
        DVec3::new(self.number(), self.number(), self.number())
    }

    /// Its scale is one that half precision holds.
    fn transform(&mut self) -> Transform {
        let scale = [[1.0; 3], [1.0; 3], [0.5; 3], [1.25, 1.0, 0.75], [-1.0, 1.0, 1.0]][self.below(5)].into();
        Transform { translation: self.vector(), rotation: DQuat::from_scaled_axis(self.vector() * 2.0), scale }
    }

    fn curve<T: KeyValue>(&mut self, mut value: impl FnMut(&mut Self) -> T) -> Curve<T> {
        let mut times: Vec<f64> = (0..=self.below(4)).map(|_| self.below(25) as f64 / 20.0 - 0.1).collect();
        times.sort_by(f64::total_cmp);
        let interpolation = match self.below(3) {
            0 => Interpolation::Step,
            1 => Interpolation::Linear,
            _ => Interpolation::Cubic(times.iter().map(|_| [value(self), value(self)]).collect()),
        };
        Curve { values: times.iter().map(|_| value(self)).collect(), times: times.into(), interpolation }
    }

    fn track(&mut self, raw: &RawScene) -> Track {
        let node = self.below(raw.nodes.len());
        let channel = match self.below(3) {
            0 if raw.nodes[node].mesh.is_some() => Channel::Weight { shape: 0, curve: self.curve(Self::number) },
            1 => Channel::Translation(self.curve(Self::vector)),
            _ => Channel::Rotation(self.curve(|dice| dice.transform().rotation)),
        };
        Track::new(node, channel)
    }

    fn scene(&mut self) -> Scene {
        let (mut raw, count) = (RawScene::default(), 2 + self.below(10));
        for index in 0..count {
            let parent = Some(self.below(index + 1)).filter(|parent| *parent < index);
            let (rest, is_joint) = (self.transform(), self.below(8) == 0);
            raw.nodes.push(Node { name: format!("node.{index}"), parent, rest, is_joint, ..Node::default() });
        }
        for index in 0..self.below(4) {
            let mut surface = triangle([(); 3].map(|()| Some(self.below(2) as u32).filter(|_| self.below(8) > 0)));
            surface.shapes = vec![ShapeOffsets { vertices: vec![2], positions: vec![Vec3::ONE], normals: Vec::new() }];
            let shapes = vec![BlendShape { name: "bulge".into(), weight: self.below(2) as f64 }];
            raw.meshes.push(Mesh { shapes, ..mesh(vec![surface; 1 + self.below(2)]) });
            let host = self.below(count);
            raw.nodes[host].mesh = Some(index);
            if self.below(3) > 0 {
                let (joints, inverse_binds) = (0..2).map(|_| (self.below(count), self.transform().matrix())).unzip();
                raw.nodes[host].skin = Some(raw.skins.len());
                raw.skins.push(Skin { joints, inverse_binds, mesh_bind: self.transform().matrix(), ..Skin::default() });
            }
        }
        for index in 0..self.below(4) {
            let tracks = (0..self.below(8)).map(|_| self.track(&raw)).collect();
            raw.clips.push(Clip { start: self.number(), ..clip(&format!("take {index}"), tracks) });
        }
        checked(raw)
    }
}

#[test]
fn any_scene_survives_again_and_again_with_the_same_bytes() {
    for seed in 0..150 {
        println!("seed {seed}");
        let mut dice = Dice::new(seed);
        let (scene, encoding) = (dice.scene(), ENCODINGS[dice.below(3)]);
        let space = [Space::STANDARD, Space::z_up(0.01)][dice.below(2)];
        let write = || rigline_usd::write(&scene, encoding, space, "a").unwrap().bytes;
        assert!(write() == write());
        let (once, _) = round_trip(&scene, encoding, space);
        assert_same(&scene, &once, 1e-4);
        assert_same(&scene, &round_trip(&once, encoding, space).0, 1e-4);
    }
}
