//! The lit body: the skinned mesh, or rods for bones where there is none.

use glam::{Vec2, Vec3, Vec3A, Vec4};

use super::window::Window;
use crate::render::{
    BakedClip,
    camera::Lens,
    figure::Figure,
    mesh::{CLAY, Mesh, Skinned},
    raster::{fill, fill_rod},
};

/// As the eye sees it.
const LIGHT: Vec3A = Vec3A::new(-0.42, 0.62, 0.66);
/// Left, middle and right.
const SIDES: [Vec3A; 3] = [Vec3A::new(0.03, 0.24, 0.85), Vec3A::new(0.2, 0.21, 0.25), Vec3A::new(0.9, 0.16, 0.02)];
/// What is deeper than this in the floor, in body sizes, shows faintly.
const SUNK: f32 = -0.008;

pub enum Body<'a> {
    Skinned(&'a Mesh, Skinned),
    Rods(Vec<Rod>),
}

pub struct Rod {
    ends: [Vec3; 2],
    radius: f32,
    colour: Vec3A,
}

/// Which part of a body each sample sees. Only that is shaded, however many others lie behind it.
pub struct Exposure<'a> {
    body: &'a Body<'a>,
    lens: Lens,
    window: Window,
    /// Each way, for each pixel.
    samples: usize,
    hits: Vec<Hit>,
}

#[derive(Clone, Copy)]
struct Hit {
    /// Greater is nearer.
    nearness: f32,
    /// A triangle or a rod.
    part: u32,
    /// The weights of a triangle's corners. For a rod, the offset from its line and then how far along that it is.
    place: Vec3,
}

const MISS: Hit = Hit { nearness: f32::MIN, part: u32::MAX, place: Vec3::ZERO };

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

    /// Places that span it, each mapped by `project`. For a mesh they are its vertices.
    pub fn outline(&self, project: impl Fn(Vec3) -> Vec3) -> Vec<Vec3> {
        match self {
            Self::Skinned(_, skinned) => skinned.places.iter().map(|&place| project(place)).collect(),
            Self::Rods(rods) => {
                let around = |end: Vec3, radius: f32| Vec3::AXES.map(|axis| [end + axis * radius, end - axis * radius]);
                let all = rods.iter().flat_map(|rod| rod.ends.map(|end| around(end, rod.radius))).flatten().flatten();
                all.map(project).collect()
            }
        }
    }

    /// The part of a picture that it covers when `project` maps it there, widened by `margin`, and for each pixel of
    /// that 1 if it is covered. `scale` is the pixels to a body's size.
    pub fn cover(
        &self,
        project: impl Fn(Vec3) -> Vec3,
        scale: f32,
        margin: f32,
        size: [usize; 2],
    ) -> (Window, Vec<f32>) {
        let seen = self.outline(&project);
        let window = Window::around(&seen, margin + self.rod_margin(scale), size);
        let (corner, mut cover) = (window.corner().extend(0.0), vec![0.0; window.size[0] * window.size[1]]);
        match self {
            Self::Skinned(mesh, _) => {
                let at = |vertex: u32| seen[vertex as usize] - corner;
                for &[a, b, c, _] in mesh.triangles.iter() {
                    fill([at(a), at(b), at(c)], window.size, |at, _| cover[at] = 1.0);
                }
            }
            Self::Rods(rods) => rods.iter().for_each(|rod| {
                let ends = rod.ends.map(|end| (project(end) - corner).truncate());
                fill_rod(ends, rod.radius.min(0.03) * scale, window.size, |at, _, _| cover[at] = 1.0);
            }),
        }
        (window, cover)
    }

    /// For a picture of `size` pixels.
    pub fn expose(&'a self, lens: &Lens, size: [usize; 2], samples: usize) -> Exposure<'a> {
        let mut seen = self.outline(|place| lens.project(place));
        let window = Window::around(&seen, self.rod_margin(lens.scale), size);
        let (corner, stretch) = (window.corner().extend(0.0), Vec2::splat(samples as f32).extend(1.0));
        let size = window.size.map(|side| side * samples);
        let mut hits = vec![MISS; size[0] * size[1]];
        match self {
            Self::Skinned(mesh, _) => {
                seen.iter_mut().for_each(|place| *place = (*place - corner) * stretch);
                for (&[a, b, c, paint], part) in mesh.triangles.iter().zip(0..) {
                    let corners @ [a, b, c] = [a as usize, b as usize, c as usize];
                    let holed = mesh.paints.get(paint as usize).filter(|paint| paint.cutoff > 0.0);
                    let depths = Vec3::new(seen[a].z, seen[b].z, seen[c].z);
                    fill([seen[a], seen[b], seen[c]], size, |at, place| {
                        let nearness = place.dot(depths);
                        if nearness > hits[at].nearness
                            && holed.is_none_or(|paint| mesh.colour(paint, corners, place).w >= paint.cutoff)
                        {
                            hits[at] = Hit { nearness, part, place };
                        }
                    });
                }
            }
            Self::Rods(rods) => rods.iter().zip(0..).for_each(|(rod, part)| {
                let [from, to] = rod.ends.map(|end| (lens.project(end) - corner) * stretch);
                let radius = rod.radius * lens.scale * stretch.x;
                fill_rod([from.truncate(), to.truncate()], radius, size, |at, along, off| {
                    let nearness = from.lerp(to, along).z + rod_normal(off).z * rod.radius;
                    if nearness > hits[at].nearness {
                        hits[at] = Hit { nearness, part, place: off.extend(along) };
                    }
                });
            }),
        }
        Exposure { body: self, lens: *lens, window, samples, hits }
    }

    /// How many pixels a rod may reach past the outline, whose corners perspective brings closer.
    fn rod_margin(&self, scale: f32) -> f32 {
        let Self::Rods(rods) = self else { return 0.0 };
        rods.iter().map(|rod| rod.radius * scale).fold(0.0, f32::max)
    }
}

impl Exposure<'_> {
    /// Puts the body in front of a row of the picture, whose colours are linear.
    pub fn lay_over(&self, y: usize, line: &mut [Vec3A]) {
        let Some((row, line)) = self.window.row(y, line) else { return };
        let (samples, width) = (self.samples, line.len() * self.samples);
        let (hits, share) = (&self.hits[row * samples * width..], ((samples * samples) as f32).recip());
        for (x, pixel) in line.iter_mut().enumerate() {
            let behind = *pixel;
            for down in 0..samples {
                for hit in &hits[down * width + x * samples..][..samples] {
                    if hit.part != MISS.part {
                        let colour = self.shade(hit);
                        *pixel += (Vec3A::from_vec4(colour) - behind) * (colour.w * share);
                    }
                }
            }
        }
    }

    /// The linear colour and the opacity.
    fn shade(&self, &Hit { part, place, .. }: &Hit) -> Vec4 {
        match self.body {
            Body::Skinned(mesh, Skinned { places, normals }) => {
                let [a, b, c, paint] = mesh.triangles[part as usize];
                let corners @ [a, b, c] = [a as usize, b as usize, c as usize];
                let (mut colour, mut normal) = (CLAY, Vec3::ZERO);
                if let Some(paint) = mesh.paints.get(paint as usize) {
                    colour = mesh.colour(paint, corners, place);
                    normal = normals[a] * place.x + normals[b] * place.y + normals[c] * place.z;
                }
                let flat = || (places[b] - places[a]).cross(places[c] - places[a]).normalize_or_zero();
                let normal = Vec3A::from(self.lens.turn * normal.try_normalize().unwrap_or_else(flat));
                let height = place.dot(Vec3::new(places[a].y, places[b].y, places[c].y));
                // The back of a face is lit as its front would be.
                lit(Vec3A::from_vec4(colour), if normal.z < -0.3 { -normal } else { normal }, height)
            }
            Body::Rods(rods) => {
                let Rod { ends: [from, to], colour, .. } = rods[part as usize];
                lit(colour, rod_normal(place.truncate()), from.lerp(to, place.z).y)
            }
        }
    }
}

/// As the eye sees it, at an offset from the rod's line in radii.
fn rod_normal(off: Vec2) -> Vec3A {
    Vec3A::new(off.x, -off.y, (1.0 - off.length_squared()).max(0.0).sqrt())
}

/// A key light, light from the sky and a sheen. `normal` is as the eye sees it.
fn lit(colour: Vec3A, normal: Vec3A, height: f32) -> Vec4 {
    let key = normal.dot(LIGHT).max(0.0) * Vec3A::new(0.86, 0.82, 0.76);
    let sky = Vec3A::new(0.13, 0.13, 0.15).lerp(Vec3A::new(0.3, 0.32, 0.37), 0.5 + 0.5 * normal.y);
    // Below a half the glint is nothing, and its power would be a subnormal number, which is slow.
    let glint = normal.dot((LIGHT + Vec3A::Z) * 0.549).max(0.5).powi(24);
    let sheen = 0.05 * glint + 0.04 * (1.0 - normal.z.abs()).powi(3);
    (colour * (key + sky) + sheen).extend(if height < SUNK { 0.3 } else { 1.0 })
}
