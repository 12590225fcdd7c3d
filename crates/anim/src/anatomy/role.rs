//! What a joint does in a body, in words that every convention can be put into.

use std::{collections::BTreeMap, fmt, str::FromStr, sync::LazyLock};

use serde::{Deserialize, Serialize};

use super::Side;

/// Several joints may share a role, as those of a spine do. The order is that in which lists show them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Role {
    /// Above the hips.
    Root,
    Hips,
    /// Between the hips and a rear leg.
    Pelvis(Side),
    Spine,
    Neck,
    Head,
    Jaw,
    Eye(Side),
    Ear(Side),
    Tail,
    Limb(Limb, Segment),
    /// 0 is the metacarpal, and 1 to 3 count towards the tip.
    Finger(Side, Finger, u8),
    /// An IK target, a pole or another joint that moves no skin.
    Control,
    /// It only marks where a bone ends.
    End,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Limb {
    pub kind: LimbKind,
    pub side: Side,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LimbKind {
    Arm,
    Wing,
    Fin,
    /// One of two.
    Leg,
    Front,
    /// Between the front and the hind legs, counted from 1 at the rear.
    Middle(u8),
    Hind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Segment {
    Girdle,
    Upper,
    UpperTwist,
    Lower,
    LowerTwist,
    /// The third long bone of a leg that stands on its toes.
    Cannon,
    /// The hand or the foot.
    Extremity,
    Toe,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Finger {
    Thumb,
    Index,
    Middle,
    Ring,
    Pinky,
}

impl Finger {
    pub const ALL: [Self; 5] = [Self::Thumb, Self::Index, Self::Middle, Self::Ring, Self::Pinky];
}

impl Segment {
    pub const LONG: [Self; 3] = [Self::Upper, Self::Lower, Self::Cannon];
    const ALL: [Self; 8] = {
        use Segment::*;
        [Girdle, Upper, UpperTwist, Lower, LowerTwist, Cannon, Extremity, Toe]
    };
}

impl LimbKind {
    pub const MOST_MIDDLE_LEGS: u8 = 24;

    pub fn is_leg(self) -> bool {
        self >= Self::Leg
    }

    fn place(self) -> String {
        match self {
            Self::Front => "front_".into(),
            Self::Middle(1) => "middle_".into(),
            Self::Middle(rank) => format!("middle{rank}_"),
            Self::Hind => "hind_".into(),
            _ => String::new(),
        }
    }

    /// The name of each of [`Segment::ALL`], apart by spaces. `-` is one that the limb cannot have.
    fn segment_names(self) -> &'static str {
        match self {
            Self::Arm => "clavicle upper_arm upper_arm_twist forearm forearm_twist - hand -",
            Self::Wing => "wing_shoulder upper_wing upper_wing_twist lower_wing lower_wing_twist - outer_wing -",
            Self::Fin => "fin_shoulder upper_fin upper_fin_twist lower_fin lower_fin_twist - outer_fin -",
            Self::Leg => "- thigh thigh_twist shin shin_twist cannon foot toe",
            _ => "shoulder upper_leg upper_leg_twist lower_leg lower_leg_twist cannon foot toe",
        }
    }
}

impl Role {
    pub fn limb(self) -> Option<Limb> {
        if let Self::Limb(limb, _) = self { Some(limb) } else { None }
    }

    pub fn is_twist(self) -> bool {
        matches!(self, Self::Limb(_, Segment::UpperTwist | Segment::LowerTwist))
    }

    /// Whether it says which part of the body a joint is.
    pub fn is_part(self) -> bool {
        self < Self::Control
    }

    /// The same role on the other side.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Pelvis(side) => Self::Pelvis(side.opposite()),
            Self::Eye(side) => Self::Eye(side.opposite()),
            Self::Ear(side) => Self::Ear(side.opposite()),
            Self::Limb(limb, segment) => Self::Limb(Limb { side: limb.side.opposite(), ..limb }, segment),
            Self::Finger(side, finger, joint) => Self::Finger(side.opposite(), finger, joint),
            _ => self,
        }
    }

    fn all() -> impl Iterator<Item = Self> {
        use LimbKind::*;
        let trunk = [Self::Root, Self::Hips, Self::Pelvis(Side::Middle), Self::Spine, Self::Neck, Self::Head];
        let rest = [Self::Jaw, Self::Tail, Self::Control, Self::End, Self::Other];
        let side = Side::Left;
        let fingers = Finger::ALL.into_iter().flat_map(move |f| (0..4).map(move |joint| Self::Finger(side, f, joint)));
        let kinds = [Arm, Leg, Wing, Fin, Front, Hind].into_iter().chain((1..=LimbKind::MOST_MIDDLE_LEGS).map(Middle));
        let limbs = kinds.flat_map(move |kind| {
            let named = Segment::ALL.into_iter().zip(kind.segment_names().split(' ')).filter(|(_, name)| *name != "-");
            named.map(move |(segment, _)| Self::Limb(Limb { kind, side }, segment))
        });
        let left = [Self::Pelvis(side), Self::Eye(side), Self::Ear(side)].into_iter().chain(fingers).chain(limbs);
        trunk.into_iter().chain(rest).chain(left.flat_map(|role| [role, role.mirrored()]))
    }
}

fn lower_case(value: impl fmt::Debug) -> String {
    format!("{value:?}").to_lowercase()
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Pelvis(side) => write!(f, "{}pelvis", side.prefix()),
            Self::Eye(side) => write!(f, "{}eye", side.prefix()),
            Self::Ear(side) => write!(f, "{}ear", side.prefix()),
            Self::Limb(Limb { kind, side }, segment) => {
                let name = kind.segment_names().split(' ').nth(segment as usize).unwrap_or_default();
                write!(f, "{}{}{name}", side.prefix(), kind.place())
            }
            Self::Finger(side, finger, 0) => write!(f, "{}{}_metacarpal", side.prefix(), lower_case(finger)),
            Self::Finger(side, finger, joint) => write!(f, "{}{}_{joint}", side.prefix(), lower_case(finger)),
            plain => f.write_str(&lower_case(plain)),
        }
    }
}

/// "left arm", "right hind leg".
impl fmt::Display for Limb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = if self.kind.is_leg() { "leg".into() } else { lower_case(self.kind) };
        f.write_str(&format!("{}{}{noun}", self.side.prefix(), self.kind.place()).replace('_', " "))
    }
}

impl FromStr for Role {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        static BY_NAME: LazyLock<BTreeMap<String, Role>> =
            LazyLock::new(|| Role::all().map(|role| (role.to_string(), role)).collect());
        BY_NAME.get(&text.to_ascii_lowercase()).copied().ok_or_else(|| {
            let names: Vec<String> = Self::all().map(String::from).collect();
            let nearest = super::names::nearest(text, names.iter().map(String::as_str)).unwrap_or_default();
            format!("unknown role `{text}` (did you mean `{nearest}`?)")
        })
    }
}

impl From<Role> for String {
    fn from(role: Role) -> Self {
        role.to_string()
    }
}

impl TryFrom<String> for Role {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
