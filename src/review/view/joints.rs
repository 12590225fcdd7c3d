//! The skeleton inspector.

use glam::{DVec3, EulerRot};
use ratatui::{
    buffer::Buffer,
    layout::{
        Constraint::{Fill, Length},
        Layout, Rect,
    },
    text::Line,
};
use rigline_base::text::count;

use super::ink::{self, span};
use crate::{
    render::BakedClip,
    review::{
        app::{App, Focus},
        remark::Tone,
        viewport::outline,
    },
};

pub fn draw(buffer: &mut Buffer, area: Rect, app: &mut App) {
    let Some(mut cursor) = app.viewport.inspector.filter(|_| !area.is_empty()) else { return };
    let has_focus = app.focus == Focus::Joints;
    let inside = ink::frame(buffer, area, count(app.baked().map_or(0, |baked| baked.joints.len()), "joint"), has_focus);
    let Some(baked) = app.baked() else { return };
    let (rows, selected, width) = (outline(baked), app.viewport.joint_in(baked), usize::from(inside.width));
    let facts = selected.map(|joint| facts(baked, joint, app.viewport.clock.time, width)).unwrap_or_default();
    let [list, foot] = Layout::vertical([Fill(1), Length(facts.len() as u16)]).areas(inside);
    ink::lines(buffer, foot, facts);

    cursor.index = rows.iter().position(|(joint, _)| Some(*joint) == selected).unwrap_or(cursor.index);
    let window = cursor.window(rows.len(), list.height.into());
    let values = app.viewport.colouring.values(baked, selected);
    let places = if values.iter().all(|value| value.fract() == 0.0) { 0 } else { 2 };
    let line = |&(index, depth): &(usize, usize)| {
        let joint = &baked.joints[index];
        let is_kept = app.viewport.kept.as_ref().is_some_and(|kept| kept.joints.contains(&joint.name));
        let value = span(
            values
                .get(index)
                .map(|value| format!(" {:.places$}", rounded(f64::from(*value), places)))
                .unwrap_or_default(),
            Tone::Faint,
        );
        let (indent, room) = (" ".repeat(depth.min(width / 3)), width.saturating_sub(1 + value.width()));
        let name =
            span(format_args!("{indent}{}", joint.name), if joint.is_control { Tone::Faint } else { Tone::Plain });
        let name = ink::fit_name(name.patch_style(app.palette.side(joint.side)), room);
        let gap = " ".repeat(room.saturating_sub(name.width()));
        Line::from(vec![span(if is_kept { "◆" } else { " " }, Tone::Good), name, gap.into(), value])
    };
    ink::lines(buffer, list, rows[window.clone()].iter().map(line));
    if selected.is_some() && !window.is_empty() {
        ink::select(buffer, list, cursor.index - window.start, has_focus);
    }
    (app.viewport.inspector, app.mouse.areas.joints) = (Some(cursor), list);
}

/// The transform is the local one, in metres and degrees.
fn facts(baked: &BakedClip, index: usize, time: f64, width: usize) -> Vec<Line<'static>> {
    let (joint, local) = (&baked.joints[index], baked.local(index, time));
    let numbers = |vector: DVec3, places: usize| {
        vector.to_array().map(|number| format!("{:>6.places$}", rounded(number, places))).join(" ")
    };
    let degrees = DVec3::from(local.rotation.normalize().to_euler(EulerRot::XYZEx)).map(f64::to_degrees);
    let facts = [
        ("name", joint.name.clone()),
        ("role", joint.role.to_string()),
        ("parent", joint.parent.map_or("none", |parent| &baked.joints[parent].name).to_owned()),
        ("move", numbers(local.translation, 3)),
        ("turn", numbers(degrees, 1)),
        ("scale", numbers(local.scale, 2)),
        ("world", numbers(baked.position(index, time), 3)),
    ];
    let line =
        |(label, value)| Line::from(vec![span(format_args!(" {label:<7}"), Tone::Faint), span(value, Tone::Plain)]);
    [span("─".repeat(width), Tone::Faint).into()].into_iter().chain(facts.map(line)).collect()
}

/// Adding 0 takes the sign off a zero.
fn rounded(number: f64, places: usize) -> f64 {
    let unit = 10_f64.powi(places as i32);
    (number * unit).round() / unit + 0.0
}
