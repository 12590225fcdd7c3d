//! The humanoid bones of VRM 1.0, and the role of each.

use std::{collections::BTreeMap, sync::LazyLock};

use rigline_anim::anatomy::{Finger, Limb, LimbKind, Role, Segment, Side};

pub const SIDES: [(Side, &str); 2] = [(Side::Left, "left"), (Side::Right, "right")];
pub const FINGERS: [&str; 5] = ["Thumb", "Index", "Middle", "Ring", "Little"];

pub struct Bone {
    pub name: String,
    pub role: Role,
    /// An index into [`all`]. Where a body lacks that bone, its own parent counts.
    pub parent: Option<usize>,
    pub is_required: bool,
}

/// Parents come first.
pub fn all() -> &'static [Bone] {
    static ALL: LazyLock<Vec<Bone>> = LazyLock::new(list);
    &ALL
}

fn list() -> Vec<Bone> {
    use Segment::{Extremity, Girdle, Lower, Toe, Upper};
    const REQUIRED: [&str; 9] =
        ["hips", "spine", "head", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot"];
    let mut bones = Vec::<Bone>::new();
    let mut chain = |from: &str, prefix: &str, links: &[(&str, Role)]| {
        let mut parent = bones.iter().position(|bone| bone.name == from);
        for &(name, role) in links {
            bones.push(Bone { name: format!("{prefix}{name}"), role, parent, is_required: REQUIRED.contains(&name) });
            parent = Some(bones.len() - 1);
        }
    };
    chain("", "", &[("hips", Role::Hips), ("spine", Role::Spine), ("chest", Role::Spine), ("upperChest", Role::Spine)]);
    chain("upperChest", "", &[("neck", Role::Neck), ("head", Role::Head), ("jaw", Role::Jaw)]);
    for (side, prefix) in SIDES {
        let of = |kind| move |(name, segment)| (name, Role::Limb(Limb { kind, side }, segment));
        let leg = [("UpperLeg", Upper), ("LowerLeg", Lower), ("Foot", Extremity), ("Toes", Toe)];
        let arm = [("Shoulder", Girdle), ("UpperArm", Upper), ("LowerArm", Lower), ("Hand", Extremity)];
        chain("head", prefix, &[("Eye", Role::Eye(side))]);
        chain("hips", prefix, &leg.map(of(LimbKind::Leg)));
        chain("upperChest", prefix, &arm.map(of(LimbKind::Arm)));
        for (finger, name) in Finger::ALL.into_iter().zip(FINGERS) {
            let [first, second] =
                if finger == Finger::Thumb { ["Metacarpal", "Proximal"] } else { ["Proximal", "Intermediate"] };
            let links = [(first, 1), (second, 2), ("Distal", 3)].map(|(name, n)| (name, Role::Finger(side, finger, n)));
            chain(&format!("{prefix}Hand"), &format!("{prefix}{name}"), &links);
        }
    }
    bones
}

/// The node of each bone that a body with these roles has.
pub fn assign(roles: &BTreeMap<Role, Vec<usize>>) -> BTreeMap<String, usize> {
    let mut assigned = BTreeMap::<String, usize>::new();
    for bone in all() {
        let joints = roles.get(&bone.role).map_or(&[][..], Vec::as_slice);
        let joint = match (bone.name.as_str(), joints.len()) {
            ("chest", count @ 2..) => joints.get(count / 2),
            ("upperChest", 3..) => joints.last(),
            ("chest" | "upperChest", _) => None,
            // A finger's bone needs the one before it.
            _ if matches!(bone.role, Role::Finger(_, _, 2..)) => {
                joints.first().filter(|_| bone.parent.is_some_and(|parent| assigned.contains_key(&all()[parent].name)))
            }
            _ => joints.first(),
        };
        assigned.extend(joint.map(|&node| (bone.name.clone(), node)));
    }
    assigned
}
