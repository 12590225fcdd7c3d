//! What a person can be seen to do, and the words for it.

use super::measures::{Frame, Half};

/// Something that is true of a person for a while.
pub struct Cue {
    pub of: Of,
    /// Given a frame, the half of the body in question, and the other half.
    pub test: fn(&Frame, &Half, &Half) -> bool,
    /// How long it may be true for, and how long before that the action starts.
    pub seconds: [f32; 2],
    pub lead: f32,
    /// Phrases apart by `|`, with `*` for the side: for doing it, for keeping it up, and for leaving off.
    pub does: &'static str,
    pub holds: &'static str,
    pub leaves: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Of {
    Arm,
    Arms,
    Head,
    /// The whole body, with one side leading or with neither.
    Side,
    Body,
    /// The same, but the body may travel.
    SideInFlight,
    Flight,
}

type Test = fn(&Frame, &Half, &Half) -> bool;

/// Something that is over at once.
const fn stroke(of: Of, does: &'static str, test: Test) -> Cue {
    Cue { of, test, seconds: [0.03, 0.7], lead: 0.75, does, holds: "", leaves: "" }
}

/// Something that lasts as long as the person likes.
const fn posture(of: Of, lead: f32, [does, holds, leaves]: [&'static str; 3], test: Test) -> Cue {
    Cue { of, test, seconds: [0.3, f32::MAX], lead, does, holds, leaves }
}

fn is_up(arm: &Half) -> bool {
    arm.hand.y > 0.68
}

fn is_out(arm: &Half) -> bool {
    arm.hand.x > 0.82 && arm.hand.y.abs() < 0.35
}

fn is_ahead(arm: &Half) -> bool {
    arm.hand.z > 0.82 && arm.hand.y.abs() < 0.35
}

fn waves(arm: &Half) -> bool {
    arm.wags >= 3 && arm.hand.y > 0.05
}

/// Both feet are off the floor, and it is no stride of a run.
fn jumps(f: &Frame) -> bool {
    f.flight() > 0.045 && f.hips > 1.07 && f.trunk.y > 0.8 && f.between_feet.z.abs() < 0.22
}

fn kicks(f: &Frame, leg: &Half, other: &Half) -> bool {
    leg.foot.y > -0.55 && leg.foot.length() > 0.8 && leg.sole > 0.2 && other.sole < 0.05 && f.trunk.y > 0.6
}

#[rustfmt::skip]
pub const CUES: &[Cue] = &[
    posture(Of::Arm, 1.0, ["raise * arm|raise * arm above head|lift * hand high|put * hand up|reach up with * hand|point up with * hand", "hold * arm above head|keep * hand up", "lower * arm|put it down"],
        |f, arm, _| f.is_upright() && is_up(arm) && arm.wags < 3),
    posture(Of::Arms, 1.0, ["raise both arms|raise both arms above head|put hands up|lift arms overhead|reach up with both hands|stretch arms up|surrender", "hold both arms above head|keep hands up", "lower arms|put them down"],
        |f, arm, other| f.is_upright() && is_up(arm) && is_up(other)),
    posture(Of::Arm, 1.0, ["hold * arm out to side|raise * arm to side|stretch * arm out sideways|point to *|extend * arm sideways", "hold * arm out to side", "lower * arm"],
        |f, arm, _| f.is_upright() && is_out(arm)),
    posture(Of::Arms, 1.0, ["spread arms|raise both arms out to sides|stretch arms out wide|open arms wide|make t pose", "hold arms out to sides|stand in t pose", "lower arms"],
        |f, arm, other| f.is_upright() && is_out(arm) && is_out(other)),
    posture(Of::Arm, 1.0, ["point forward with * hand|reach forward with * hand|hold * arm out in front|extend * arm forward|point|hold out * hand", "hold * arm out in front", "lower * arm"],
        |f, arm, _| f.is_upright() && is_ahead(arm)),
    posture(Of::Arms, 1.0, ["reach forward with both hands|hold both arms out in front|stretch arms forward|push forward with both hands", "hold both arms out in front", "lower arms"],
        |f, arm, other| f.is_upright() && is_ahead(arm) && is_ahead(other)),
    posture(Of::Arm, 0.9, ["wave|wave * hand|wave with * arm|wave with * hand", "wave * hand", ""],
        |f, arm, _| f.is_upright() && waves(arm)),
    posture(Of::Arms, 0.9, ["wave both arms|wave with both hands|wave arms above head", "wave both arms", ""],
        |f, arm, other| f.is_upright() && waves(arm) && waves(other)),
    posture(Of::Arm, 1.1, ["touch face with * hand|bring * hand to mouth|raise * hand to face|cover mouth|drink", "hold * hand to face", "lower * hand"],
        |f, arm, other| f.is_upright() && arm.hand_to_face < 0.07 && other.hand.y < -0.3),
    posture(Of::Arms, 1.1, ["cover face with both hands|bring both hands to face|hide face in hands", "hold face in hands", "lower hands"],
        |f, arm, other| f.trunk.y > 0.8 && arm.hand_to_face.max(other.hand_to_face) < 0.07),
    posture(Of::Arm, 1.1, ["put * hand on head|touch head with * hand|scratch head|raise * hand to forehead|salute", "hold * hand to head", "lower * hand"],
        |f, arm, _| f.is_upright() && arm.hand_to_crown < 0.1 && arm.elbow.x > 0.25),
    posture(Of::Arms, 1.1, ["put both hands on head|clutch head|put hands behind head", "hold head in both hands", "lower hands"],
        |f, arm, other| f.is_upright() && arm.hand_to_crown.max(other.hand_to_crown) < 0.13),
    posture(Of::Arms, 1.0, ["put hands on hips|stand with hands on hips|stand akimbo", "stand with hands on hips", "drop arms"],
        |f, a, b| f.is_upright() && [a, b].iter().all(|arm| arm.elbow.x > 0.28 && arm.elbow.z < 0.0 && arm.hand.x < 0.2 && (-0.8..-0.5).contains(&arm.hand.y) && arm.hand.z.abs() < 0.22)),
    posture(Of::Arms, 1.0, ["cross arms|fold arms|fold arms across chest|hug self", "stand with arms crossed", "drop arms"],
        |f, a, b| f.is_upright() && [a, b].iter().all(|arm| arm.hand.x < -0.33 && (-0.55..0.0).contains(&arm.hand.y) && arm.hand.z < 0.5)),
    posture(Of::Arms, 1.0, ["put hands behind back|clasp hands behind back", "stand with hands behind back", "drop arms"],
        |f, a, b| f.is_upright() && a.hand.z.max(b.hand.z) < -0.25 && f.between_hands < 0.15),
    posture(Of::Arms, 0.8, ["raise fists|put guard up|raise both hands in front of face|block", "keep guard up", "lower hands"],
        |f, a, b| f.is_upright() && [a, b].iter().all(|arm| arm.hand.y.abs() < 0.2 && (0.3..0.6).contains(&arm.hand.z) && arm.elbow.y < -0.25 && arm.hand.x < 0.1)),
    stroke(Of::Arms, "clap|clap hands", |f, a, b| f.is_upright() && f.between_hands < 0.09 && a.hand.z > 0.3 && a.hand_velocity.x.max(b.hand_velocity.x) < -0.8),

    posture(Of::Head, 0.8, ["look to *|turn head to *|look *|look over * shoulder", "look to *", "look ahead"],
        |f, half, _| f.is_upright() && f.gaze.x * half.side > 0.65),
    posture(Of::Head, 0.8, ["look up|tilt head back|look at sky", "look up", "look ahead"],
        |f, half, _| half.side > 0.0 && f.is_upright() && f.gaze.y > 0.5),
    posture(Of::Head, 0.8, ["look down|lower head|look at ground|hang head", "look down", "look ahead"],
        |f, half, _| half.side > 0.0 && f.is_upright() && f.gaze.y < -0.65),

    stroke(Of::Side, "punch|punch with * hand|throw * punch|punch forward with * fist|* jab",
        |f, arm, other| f.trunk.y > 0.85 && arm.hand.length() > 0.75 && arm.hand.z > 0.45 && arm.hand.y.abs() < 0.4 && other.hand.length() < 0.8
            && arm.hand_velocity.dot(arm.hand.normalize()) > 2.2),
    stroke(Of::Side, "throw|throw with * hand|throw something overarm with * arm",
        |f, arm, _| f.trunk.y > 0.75 && f.between_hands > 0.3 && arm.hand.y > 0.3 && arm.hand_velocity.z > 5.0),
    stroke(Of::Side, "swing * arm across body|slash sideways with * hand|slap with * hand",
        |f, arm, _| f.is_upright() && arm.hand.z > 0.6 && arm.hand.y > -0.45 && arm.hand_velocity.x.abs() > 5.5),
    stroke(Of::Body, "chop down with both hands|swing both arms down from overhead|smash down",
        |f, a, b| f.between_hands < 0.2 && a.hand.z > 0.4 && a.hand.y > -0.1 && a.hand_velocity.y.max(b.hand_velocity.y) < -3.5),
    stroke(Of::Side, "kick|kick with * leg|kick forward with * foot|* front kick",
        |f, leg, other| kicks(f, leg, other) && leg.foot.z > 0.6 && leg.foot_speed > 1.5),
    stroke(Of::Side, "kick high with * leg|high kick|* high kick", |f, leg, other| kicks(f, leg, other) && leg.foot.y > 0.15),
    stroke(Of::Side, "kick to side with * leg|kick out to *|* side kick",
        |f, leg, other| kicks(f, leg, other) && leg.foot.x > 0.65 && leg.foot_speed > 1.2),
    stroke(Of::Side, "kick backward with * leg|swing * leg back", |f, leg, other| kicks(f, leg, other) && leg.foot.z < -0.7),
    posture(Of::Side, 0.8, ["raise * knee|lift * knee high|lift * leg|knee strike with * leg", "hold * knee up", "put it down"],
        |f, leg, other| f.is_upright() && leg.knee.y > -0.2 && leg.foot.length() < 0.8 && leg.sole > 0.12 && other.sole < 0.03),
    Cue { seconds: [1.0, f32::MAX], ..posture(Of::Side, 0.8, ["stand on * leg|balance on * foot|stand on one leg", "stand on * leg|balance on one leg", "put foot down"],
        |f, leg, other| f.trunk.y > 0.7 && f.hips > 0.88 && leg.sole < 0.025 && other.sole > 0.08 && f.speed() < 0.2) },

    stroke(Of::Flight, "jump|jump up|jump in place|jump straight up|jump on spot", |f, _, _| jumps(f) && f.speed() < 0.25 && f.spin.abs() < 2.5),
    stroke(Of::Flight, "jump high|jump as high as possible|big jump", |f, _, _| jumps(f) && f.speed() < 0.35 && f.hips > 1.36),
    stroke(Of::Flight, "jump forward|leap forward|hop forward", |f, _, _| jumps(f) && f.velocity.z > 0.45),
    stroke(Of::Flight, "jump backward|hop backward|leap back", |f, _, _| jumps(f) && f.velocity.z < -0.28),
    stroke(Of::SideInFlight, "jump to *|hop sideways to *|leap *", |f, half, _| jumps(f) && f.velocity.x * half.side > 0.3 && f.velocity.z.abs() < 0.35),
    stroke(Of::SideInFlight, "jump and turn *|jump and spin|spinning jump", |f, half, _| jumps(f) && f.spin * half.side > 4.0),
    stroke(Of::SideInFlight, "hop on * foot|hop on one leg|jump on * leg",
        |f, leg, other| leg.sole > 0.025 && f.hips > 1.04 && other.aloft > leg.aloft + 0.6 && f.speed() < 0.8 && f.trunk.y > 0.9),
    Cue { seconds: [0.1, 1.5], lead: 1.3, ..stroke(Of::Flight, "go upside down|flip over|tumble", |f, _, _| f.trunk.y < -0.7) },

    posture(Of::Body, 1.1, ["squat|crouch|crouch down|squat down|do squat", "stay in crouch|crouch", "stand up|stand back up"],
        |f, a, b| f.hips < 0.66 && f.trunk.y > 0.5 && f.between_feet.z.abs() < 0.2 && [a, b].iter().all(|leg| leg.knee_height > 0.13 && leg.sole < 0.04 && leg.foot.z < 0.33)),
    posture(Of::Side, 1.6, ["kneel|kneel on * knee|go down on one knee", "kneel on * knee", "stand up|get up"],
        |f, leg, other| f.trunk.y > 0.6 && f.hips > 0.4 && leg.knee_height < 0.08 && other.knee_height > 0.16),
    posture(Of::Body, 1.8, ["kneel|kneel on both knees|drop to knees", "kneel on ground", "stand up|get up"],
        |f, a, b| f.trunk.y > 0.7 && a.knee_height.max(b.knee_height) < 0.08 && a.foot.z.max(b.foot.z) < 0.0),
    posture(Of::Body, 1.6, ["sit down|sit down on chair|sit", "sit on chair|stay seated", "stand up|get up from chair"],
        |f, a, b| (0.4..0.72).contains(&f.hips) && f.trunk.y > 0.8 && f.speed() < 0.15 && a.foot.z.min(b.foot.z) > 0.33),
    posture(Of::Body, 2.2, ["sit down on ground|sit on floor", "sit on ground", "stand up|get up from ground"],
        |f, _, _| f.hips < 0.28 && f.trunk.y > 0.6),
    posture(Of::Body, 2.6, ["lie down|lie down on back|lie on ground", "lie on back", "get up|get up from ground|stand up"],
        |f, _, _| f.hips < 0.3 && f.neck < 0.22 && f.trunk.z < 0.0),
    posture(Of::Body, 2.6, ["lie down|lie face down|lie down on stomach", "lie face down", "get up|get up from ground|stand up"],
        |f, _, _| f.hips < 0.3 && f.neck < 0.22 && f.trunk.z > 0.0),
    posture(Of::Body, 1.8, ["get down on all fours|go down on hands and knees", "stay on all fours", "stand up|get up"],
        |f, a, b| f.hips > 0.35 && f.trunk.z > 0.8 && a.knee_height.max(b.knee_height) < 0.12 && a.hand_height.max(b.hand_height) < 0.1),
    posture(Of::Body, 1.1, ["bow|bend forward|bend over|bend at waist|lean forward", "stand bent over", "straighten up|stand up straight"],
        |f, a, b| f.hips > 0.88 && f.trunk.z > 0.6 && a.hand_height.min(b.hand_height) > 0.22),
    posture(Of::Body, 1.3, ["touch toes|bend down and touch ground|reach down with both hands|pick up something with both hands", "", "stand up"],
        |f, a, b| f.hips > 0.6 && f.trunk.z > 0.6 && a.hand_height.max(b.hand_height) < 0.17),
    posture(Of::Side, 1.3, ["pick up something|pick something up from ground with * hand|bend down and touch ground with * hand|reach down with * hand", "", "stand up"],
        |f, arm, other| f.hips > 0.45 && arm.sole < 0.05 && arm.hand_height < 0.15 && other.hand_height > arm.hand_height + 0.08),
    posture(Of::Side, 1.0, ["lean to *|bend sideways to *|tilt upper body to *|side bend *", "lean to *", "straighten up"],
        |f, half, _| f.hips > 0.85 && f.trunk.x * half.side > 0.35),
    posture(Of::Body, 1.0, ["lean back|bend backward|arch back", "lean back", "straighten up"], |f, _, _| f.hips > 0.85 && f.trunk.z < -0.33),
    posture(Of::Side, 0.9, ["twist to *|twist upper body to *|turn torso *", "", "twist back"],
        |f, half, _| f.is_upright() && f.chest.x * half.side > 0.55),
    posture(Of::SideInFlight, 1.1, ["lunge|lunge forward with * leg|step into lunge", "hold lunge", "step back"],
        |f, half, _| f.hips < 0.84 && f.trunk.y > 0.8 && f.between_feet.z * half.side > 0.42 && f.speed() < 0.35),
    posture(Of::Body, 0.8, ["rise onto tiptoe|stand on toes|lift heels", "stand on tiptoe", "come down"],
        |f, a, b| f.is_upright() && f.hips > 1.04 && f.speed() < 0.1 && a.heel.min(b.heel) > 0.03 && a.sole.max(b.sole) < 0.02),
];
