//! The lit body and its shadow: the skinned mesh, or rods for bones where there is none.

use glam::{Vec2, Vec3, Vec4};

use crate::render::{
    BakedClip,
    camera::Lens,
    figure::Figure,
    mesh::{CLAY, Mesh, Skinned},
    raster::{fill, fill_rod},
};

/// Each way, for each pixel.
pub const SAMPLES: usize = 3;
/// As the eye sees it.
const LIGHT: Vec3 = Vec3::new(-0.42, 0.62, 0.66);
/// How far a shadow falls for each unit of height, to the eye's right and away from it.
const SLANT: Vec2 = Vec2::new(0.2, 0.16);
/// Left, middle and right.
const SIDES: [Vec3; 3] = [Vec3::new(0.03, 0.24, 0.85), Vec3::new(0.2, 0.21, 0.25), Vec3::new(0.9, 0.16, 0.02)];
/// What is deeper than this in the floor, in body sizes, shows faintly.
const SUNK: f32 = -0.008;

pub enum Body<'a> {
    Skinned(&'a Mesh, Skinned),
    Rods(Vec<Rod>),
}

pub struct Rod {
    ends: [Vec3; 2],
    radius: f32,
    colour: Vec3,
}

impl<'a> Body<'a> {
    /// `scale` is the pixels to a body's size.
    pub fn of(baked: &'a BakedClip, time: f64, scale: f32) -> Self {
        let moment = baked.moment(time);
        if let Some(mesh) = &baked.mesh {
            return Self::Skinned(mesh, mesh.skin(moment));
        }
        let Figure { sticks, head, .. } = Figure::of(baked, moment, scale);
        let colour = |joint: usize| SIDES[baked.joints[joint].side as usize];
        let mut rods = Vec::new();
        for stick in sticks {
            let radius = (stick.ends[0].distance(stick.ends[1]) * 0.25).clamp(0.004, 0.013);
            let (radius, colour) = (if stick.is_fine { 0.004 } else { radius }, colour(stick.joint));
            rods.push(Rod { ends: stick.ends, radius, colour });
            rods.push(Rod { ends: [stick.ends[0]; 2], radius: radius * 1.35, colour });
        }
        rods.extend(head.map(|ball| Rod { ends: [ball.centre; 2], radius: ball.radius, colour: colour(ball.joint) }));
        Self::Rods(rods)
    }

    /// Places that span it.
    pub fn outline(self) -> Vec<Vec3> {
        match self {
            Self::Skinned(_, skinned) => skinned.places,
            Self::Rods(rods) => {
                let around = |end: Vec3, radius: f32| Vec3::AXES.map(|axis| [end + axis * radius, end - axis * radius]);
                rods.iter().flat_map(|rod| rod.ends.map(|end| around(end, rod.radius))).flatten().flatten().collect()
            }
        }
    }

    /// For each pixel, 1 if the floor there is in shadow.
    pub fn shadow(&self, lens: &Lens, size: [usize; 2]) -> Vec<f32> {
        let mut shadow = vec![0.0; size[0] * size[1]];
        let right = lens.turn.row(0);
        let slant = right * SLANT.x + Vec3::Y.cross(right) * SLANT.y;
        let fallen = |place: Vec3| lens.project(place.with_y(0.0) + slant * place.y.max(0.0));
        match self {
            _ if lens.is_level() => {}
            Self::Skinned(mesh, skinned) => {
                let fallen: Vec<Vec3> = skinned.places.iter().map(|&place| fallen(place)).collect();
                for &[a, b, c, _] in mesh.triangles.iter() {
                    fill([a, b, c].map(|vertex| fallen[vertex as usize]), size, |at, _| shadow[at] = 1.0);
                }
            }
            Self::Rods(rods) => rods.iter().for_each(|rod| {
                let ends = rod.ends.map(|end| fallen(end).truncate());
                fill_rod(ends, rod.radius.min(0.03) * lens.scale, size, |at, _, _| shadow[at] = 1.0);
            }),
        }
        shadow
    }

    /// The linear colour and the opacity of each sample of a picture of `size` pixels.
    pub fn draw(&self, lens: &Lens, size: [usize; 2]) -> Vec<Vec4> {
        let lens = Lens { scale: lens.scale * SAMPLES as f32, centre: lens.centre * SAMPLES as f32, ..*lens };
        let size = size.map(|side| side * SAMPLES);
        let mut exposure =
            Exposure { size, samples: vec![Vec4::ZERO; size[0] * size[1]], depths: vec![f32::MIN; size[0] * size[1]] };
        match self {
            Self::Skinned(mesh, skinned) => exposure.expose_mesh(&lens, mesh, skinned),
            Self::Rods(rods) => rods.iter().for_each(|rod| exposure.expose_rod(&lens, rod)),
        }
        exposure.samples
    }
}

struct Exposure {
    size: [usize; 2],
    samples: Vec<Vec4>,
    /// Greater is nearer.
    depths: Vec<f32>,
}

impl Exposure {
    fn expose_mesh(&mut self, lens: &Lens, mesh: &Mesh, Skinned { places, normals }: &Skinned) {
        let seen: Vec<Vec3> = places.iter().map(|&place| lens.project(place)).collect();
        for &[a, b, c, paint] in mesh.triangles.iter() {
            let corners @ [a, b, c] = [a as usize, b as usize, c as usize];
            let paint = mesh.paints.get(paint as usize);
            fill([seen[a], seen[b], seen[c]], self.size, |at, weights| {
                let nearness = weights.dot(Vec3::new(seen[a].z, seen[b].z, seen[c].z));
                if nearness <= self.depths[at] {
                    return;
                }
                let (mut colour, mut normal) = (CLAY, Vec3::ZERO);
                if let Some(paint) = paint {
                    colour = mesh.colour(paint, corners, weights);
                    normal = normals[a] * weights.x + normals[b] * weights.y + normals[c] * weights.z;
                    if colour.w < paint.cutoff {
                        return;
                    }
                }
                let flat = || (places[b] - places[a]).cross(places[c] - places[a]).normalize_or_zero();
                let normal = lens.turn * normal.try_normalize().unwrap_or_else(flat);
                let height = weights.dot(Vec3::new(places[a].y, places[b].y, places[c].y));
                // The back of a face is lit as its front would be.
                self.samples[at] = lit(colour.truncate(), if normal.z < -0.3 { -normal } else { normal }, height);
                self.depths[at] = nearness;
            });
        }
    }

    fn expose_rod(&mut self, lens: &Lens, rod: &Rod) {
        let [from, to] = rod.ends.map(|end| lens.project(end));
        fill_rod([from.truncate(), to.truncate()], rod.radius * lens.scale, self.size, |at, along, off| {
            let normal = Vec3::new(off.x, -off.y, (1.0 - off.length_squared()).max(0.0).sqrt());
            let nearness = from.lerp(to, along).z + normal.z * rod.radius;
            if nearness > self.depths[at] {
                self.samples[at] = lit(rod.colour, normal, rod.ends[0].lerp(rod.ends[1], along).y);
                self.depths[at] = nearness;
            }
        });
    }
}

/// A key light, light from the sky and a sheen. `normal` is as the eye sees it.
fn lit(colour: Vec3, normal: Vec3, height: f32) -> Vec4 {
    let key = normal.dot(LIGHT).max(0.0) * Vec3::new(0.86, 0.82, 0.76);
    let sky = Vec3::new(0.13, 0.13, 0.15).lerp(Vec3::new(0.3, 0.32, 0.37), 0.5 + 0.5 * normal.y);
    let sheen = 0.05 * normal.dot((LIGHT + Vec3::Z) * 0.549).max(0.0).powi(24) + 0.04 * (1.0 - normal.z.abs()).powi(3);
    (colour * (key + sky) + sheen).extend(if height < SUNK { 0.3 } else { 1.0 })
}
