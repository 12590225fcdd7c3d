//! A plot as a picture: the shaded body, with its onion skins behind it and its skeleton and findings over it.

use glam::{UVec2, Vec2, Vec3, Vec3A};
use image::RgbImage;
use ratatui::style::Color;
use rigline_anim::check::Severity;

use super::{
    body::Body,
    shot::{self, Ghost},
};
use crate::render::{
    Colouring, Colours, Palette, Plot, camera::Lens, colouring::Tints, figure::Figure, guides::Marker,
    palette::indexed_colour, raster::fill_rod,
};

/// Linear, for what has been and what is to come.
const GHOSTS: [Vec3A; 2] = [Vec3A::new(0.75, 0.1, 0.3), Vec3A::new(0.02, 0.45, 0.3)];
const DARK: [u8; 3] = [30, 32, 40];
const WHITE: [u8; 3] = [255; 3];
const PLANTED: [u8; 3] = [20, 170, 70];
const GUIDE: [u8; 3] = [200, 30, 190];
/// In a picture of fewer pixels, marks on the feet and outlines on the bones would hide the body.
const LEAST_DETAILED_HEIGHT: u32 = 160;
/// A finding shows for this many frames before and after its own, or a pop would be gone before it is seen.
const LINGERING: usize = 2;

impl Plot<'_> {
    /// `samples` are each way, for each pixel.
    pub fn picture(&self, size: UVec2, samples: usize) -> RgbImage {
        let lens = self.lens_for(size.as_vec2());
        let ghost = |(ahead, drift): (f64, Vec3)| {
            let body = Body::of(self.baked, self.time + ahead, lens.scale);
            let (window, cover) = body.cover(|place| lens.project(place + drift), lens.scale, 0.0, shot::sides(size));
            Ghost { window, cover, colour: GHOSTS[usize::from(ahead > 0.0)], opacity: 0.42 - ahead.abs() as f32 }
        };
        let ghosts: Vec<Ghost> = self.onion_skins().map(ghost).collect();
        let mut picture = shot::render(self.baked, self.time, &lens, size, samples, &ghosts);
        let pen = (size.min_element() as f32 / 320.0).clamp(0.4, 3.0);
        self.mark_up(&mut Overlay { picture: &mut picture, lens, pen });
        picture
    }

    /// Without a mesh, the body is its skeleton already.
    pub(in crate::render) fn has_bones_over_it(&self) -> bool {
        let is_inspected = self.selected_joint().is_some() || self.colouring != Colouring::Sides;
        self.shows_skeleton && self.baked.has_mesh() || is_inspected
    }

    fn mark_up(&self, overlay: &mut Overlay) {
        let (baked, selected) = (self.baked, self.selected_joint());
        let tints = Tints::of(baked, self.colouring, selected, Palette { colours: Colours::Many, is_ascii: false });
        let colour =
            |joint| if let Some(Color::Indexed(at)) = tints.style(joint).fg { indexed_colour(at) } else { WHITE };
        let is_detailed = overlay.picture.height() >= LEAST_DETAILED_HEIGHT;
        let Figure { points, sticks, .. } = Figure::of(baked, baked.moment(self.time), overlay.lens.scale);
        for sole in self.planted_soles().filter(|_| is_detailed) {
            for &point in sole {
                overlay.rod([points[point].with_y(0.0); 2], 2.5, PLANTED);
            }
        }
        for (joint, place) in self.trails() {
            overlay.rod([place; 2], 1.2, Some(colour(joint)).filter(|it| *it != WHITE).unwrap_or(DARK));
        }
        if self.has_bones_over_it() {
            if is_detailed {
                sticks.iter().for_each(|stick| overlay.rod(stick.ends, 1.6, DARK));
            }
            for stick in &sticks {
                overlay.rod(stick.ends, 0.8, colour(stick.joint));
                overlay.rod([stick.ends[0]; 2], 1.5, colour(stick.joint));
            }
        }
        let frame = baked.frame_at(self.time);
        let is_now = |[first, last]: [usize; 2]| frame + LINGERING >= first && frame <= last.saturating_add(LINGERING);
        // The worst is drawn last.
        for finding in self.findings.iter().rev().filter(|finding| finding.frames.is_some_and(is_now)) {
            let colour = match finding.severity {
                Severity::Info => [40, 120, 220],
                Severity::Warning => [235, 160, 0],
                Severity::Error => [225, 30, 40],
            };
            match finding.joint.as_deref().and_then(|name| baked.find_joint(name)) {
                Some(joint) => overlay.ring(points[joint], 13.0, colour),
                None => overlay.frame(colour),
            }
        }
        if let Some(joint) = selected {
            overlay.rod([points[joint]; 2], 4.5, DARK);
            overlay.rod([points[joint]; 2], 3.2, [255, 225, 40]);
        }
        if let Some(guides) = self.guides {
            guides.lines(baked).into_iter().for_each(|ends| overlay.rod(ends, 1.2, GUIDE));
            for (place, marker) in guides.markers(baked) {
                match marker {
                    Marker::Waypoint => overlay.rod([place; 2], 3.5, GUIDE),
                    Marker::Goal => overlay.rod([place; 2], 5.0, GUIDE),
                    Marker::Cursor => overlay.ring(place, 8.0, DARK),
                }
            }
        }
    }
}

/// Smooth lines that nothing hides. Places are in stage space, and radii in pens.
struct Overlay<'a> {
    picture: &'a mut RgbImage,
    lens: Lens,
    /// In pixels.
    pen: f32,
}

impl Overlay<'_> {
    fn rod(&mut self, ends: [Vec3; 2], radius: f32, colour: [u8; 3]) {
        self.stroke(ends.map(|end| self.lens.project(end).truncate()), [0.0, radius], colour);
    }

    fn ring(&mut self, centre: Vec3, radius: f32, colour: [u8; 3]) {
        self.stroke([self.lens.project(centre).truncate(); 2], [radius - 2.5, radius], colour);
    }

    /// Around the whole picture.
    fn frame(&mut self, colour: [u8; 3]) {
        let size = UVec2::from(self.picture.dimensions()).as_vec2();
        let corners = [Vec2::ZERO, size.with_y(0.0), size, size.with_x(0.0), Vec2::ZERO];
        corners.windows(2).for_each(|side| self.stroke([side[0], side[1]], [0.0, 2.5], colour));
    }

    /// Paints what lies between two distances from a line, whose ends are in pixels.
    fn stroke(&mut self, ends: [Vec2; 2], radii: [f32; 2], colour: [u8; 3]) {
        let (size, [inner, outer]) = (shot::sides(self.picture.dimensions().into()), radii.map(|it| it * self.pen));
        let pixels = self.picture.as_chunks_mut::<3>().0;
        fill_rod(ends, outer + 0.5, size, |at, _, off| {
            let distance = off.length() * (outer + 0.5);
            let inside = if inner > 0.0 { distance + 0.5 - inner } else { 1.0 };
            let cover = (outer + 0.5 - distance).min(inside).clamp(0.0, 1.0);
            for (old, new) in pixels[at].iter_mut().zip(colour) {
                *old = (f32::from(*old) * (1.0 - cover) + f32::from(new) * cover).round() as u8;
            }
        });
    }
}
