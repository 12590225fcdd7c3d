//! What the model is told that each joint is: a label from the vocabulary of its training data.

mod exact;
mod words;

pub use exact::label as exact;
use rigline_anim::anatomy::{self, LimbKind, Role, Segment, Side};
pub use words::{is_in_vocabulary, split_side};
use words::{list, on_side, parts, spelt};

const UNKNOWN: &str = "Bone";

/// By its name, and by its role where the name says little. Its place decides its side, since names can be swapped.
pub fn of_joint(name: &str, role: Option<Role>, side: Side) -> String {
    let (named, played) = (of_name(name), role.and_then(of_role));
    let (named_side, part) = split_side(&named);
    // `Leg` is a thigh in one convention and a shin in the next.
    let is_vague = matches!(part, UNKNOWN | "Leg" | "Arm");
    let has_side = named_side.is_some() || role.is_some_and(|role| role != role.mirrored());
    let part = played.as_deref().filter(|_| is_vague).unwrap_or(part);
    let side = match side {
        _ if !has_side || part == UNKNOWN => None,
        Side::Left => Some("Left"),
        Side::Right => Some("Right"),
        Side::Middle => named_side,
    };
    on_side(side, part)
}

/// For the far end of the bone that has `label`.
pub fn of_end(label: &str) -> String {
    if label.ends_with(" End") { label.to_owned() } else { format!("{label} End") }
}

/// The exact rules where they reach the vocabulary, and else the longest run of the name's words that is in it.
pub fn of_name(name: &str) -> String {
    let (cleaned, words) = (exact(name), anatomy::words(name));
    if cleaned != UNKNOWN && is_in_vocabulary(&cleaned) {
        return cleaned;
    }
    let has = |any: &[&str]| words.iter().any(|word| any.contains(&word.as_str()));
    let runs = || (1..=3).rev().flat_map(|length| words.windows(length).rev().map(<[String]>::concat));
    let glued = |run: String| Some((part_spelt(run.strip_prefix(['l', 'r'])?)?, run.starts_with('l').into()));
    let found = runs().find_map(|run| Some((part_spelt(&run)?, None))).or_else(|| runs().find_map(glued));
    let Some((part, is_left)) = found.filter(|_| !has(&["ik", "pole", "mch"])) else { return UNKNOWN.into() };
    let is_left = is_left.or(has(&["l", "lt", "left"]).then_some(true)).or(has(&["r", "rt", "right"]).then_some(false));
    let is_said = |qualifier: &&str| has(&[&qualifier.to_lowercase()]) && !part.contains(qualifier);
    let qualified = list("qualifier").find(is_said).map(|qualifier| format!("{qualifier} {part}"));
    let label = qualified.filter(|label| is_in_vocabulary(label) && !has(&["lower", "upper"])).unwrap_or(part.into());
    let label = if has(&["end", "nub", "tip"]) { of_end(&label) } else { label };
    on_side(is_left.map(|is_left| if is_left { "Left" } else { "Right" }), &label)
}

/// `run` is in lower case, with no spaces.
fn part_spelt(run: &str) -> Option<&'static str> {
    let is_run = |spelling: &str| spelling.replace(' ', "").eq_ignore_ascii_case(run);
    let other = || ["extra", "compound", "word", "japanese"].into_iter().find_map(|kind| spelt(kind, is_run));
    let part = parts().find(|part| is_run(part)).or_else(other);
    part.filter(|&part| run.len() > 2 && part != UNKNOWN && is_in_vocabulary(part))
}

/// Without its side.
pub fn of_role(role: Role) -> Option<String> {
    use {LimbKind::*, Segment::*};
    let part = match role {
        Role::Root => "Root",
        Role::Hips => "Hips",
        Role::Pelvis(_) => "Hip",
        Role::Spine => "Spine",
        Role::Neck => "Neck",
        Role::Head => "Head",
        Role::Jaw => "Jaw",
        Role::Eye(_) => "Eye",
        Role::Ear(_) => "Ear",
        Role::Tail => "Tail",
        Role::Finger(_, finger, _) => return Some(format!("{} Finger", exact::FINGERS[finger as usize])),
        Role::Limb(limb, segment) => match (limb.kind, segment) {
            (Wing, _) => "Wing",
            (Fin, _) => "Fin",
            (Middle(_), _) => "Middle Leg",
            (Arm | Front, Girdle) => "Shoulder",
            (Arm | Front, Upper) => "Upper Arm",
            (Arm | Front, UpperTwist) => "Upper Arm Twist",
            (Arm | Front, Lower) => "Forearm",
            (Arm | Front, LowerTwist) => "Forearm Twist",
            (Arm | Front, Extremity) => "Hand",
            (_, Girdle) => "Hip",
            (_, Upper) => "Thigh",
            (_, UpperTwist) => "Thigh Twist",
            (_, Lower) => "Shin",
            (_, LowerTwist) => "Shin Twist",
            (_, Cannon) => "Cannon",
            (_, Extremity) => "Foot",
            (_, Toe) => "Toe",
        },
        Role::Control | Role::End | Role::Other => return None,
    };
    Some(part.into())
}
