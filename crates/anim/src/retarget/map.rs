//! Which joints of two rigs do the same job.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use glam::DQuat;
use rigline_base::error::{Error, Result};

use crate::anatomy::{Character, Finger, Limb, LimbKind, Role, Side};

#[derive(Debug, Clone, Default)]
pub struct JointMap {
    /// One for each role, and any number for [`Role::Other`].
    pub links: Vec<Link>,
    /// Rotations to add to nodes of the target, about the axes of its body in the reference pose.
    pub offsets: BTreeMap<usize, DQuat>,
}

/// Two chains of nodes, from parent to child. They need not be equally long, and either may be empty.
#[derive(Debug, Clone)]
pub struct Link {
    pub role: Role,
    pub source: Vec<usize>,
    pub target: Vec<usize>,
    /// Why a person should look at it.
    pub doubt: Option<&'static str>,
}

impl JointMap {
    /// Pairs joints by role, and those that have none by name.
    pub fn guess(source: &Character, target: &Character) -> Self {
        let (mut from, to) = (source.roles(), target.roles());
        [Side::Left, Side::Right].into_iter().for_each(|side| spread_mitten(&mut from, &to, side));
        let unsure = |character: &Character| -> HashSet<Role> {
            character.joints.iter().filter(|joint| !joint.is_sure).map(|joint| joint.role).collect()
        };
        let unsure = [unsure(source), unsure(target)];
        let link = |&role: &Role| {
            let [source, target] = [&from, &to].map(|roles| roles.get(&role).cloned().unwrap_or_default());
            let doubt = match unsure.each_ref().map(|roles| roles.contains(&role)) {
                _ if source.is_empty() || target.is_empty() => None,
                [true, true] => Some("neither name says what the joint is"),
                [true, false] => Some("the source's name does not say what the joint is"),
                [false, true] => Some("the target's name does not say what the joint is"),
                [false, false] => None,
            };
            Link { role, source, target, doubt }
        };
        let roles: BTreeSet<&Role> = from.keys().chain(to.keys()).filter(|role| role.is_part()).collect();
        let mut map = Self { links: roles.into_iter().map(link).collect(), ..Self::default() };
        map.pair_the_rest(source, target);
        map
    }

    /// Joints with no role go together if they have the same name and hang from the same part of the body.
    fn pair_the_rest(&mut self, source: &Character, target: &Character) {
        let [from, to] = [source, target].map(|character| {
            let roles: HashMap<usize, Role> = character.joints.iter().map(|joint| (joint.node, joint.role)).collect();
            let part_above = |node| {
                character.scene.ancestors(node).find_map(|a| roles.get(&a).copied().filter(|role| role.is_part()))
            };
            let others = character.joints.iter().filter(|joint| joint.role == Role::Other);
            let named = others.filter(|joint| !matches!(joint.name.stem.as_str(), "" | "bone" | "joint"));
            named.map(|joint| ((joint.name.key(), part_above(joint.node)), joint.node)).collect::<Vec<_>>()
        });
        let mut from: HashMap<_, usize> = from.into_iter().rev().collect();
        for (key, node) in to {
            let link = |other| Link { role: Role::Other, source: vec![other], target: vec![node], doubt: None };
            self.links.extend(from.remove(&key).map(link));
        }
    }

    /// The source's and the target's joints of a role.
    pub fn joints(&self, role: Role) -> [&[usize]; 2] {
        let link = self.links.iter().find(|link| link.role == role);
        link.map_or([&[], &[]], |link| [&link.source, &link.target])
    }

    /// The source's limbs and the target's.
    pub fn limbs(&self) -> [BTreeSet<Limb>; 2] {
        let limbs = |joints: fn(&Link) -> &Vec<usize>| {
            self.links.iter().filter(|link| !joints(link).is_empty()).filter_map(|link| link.role.limb()).collect()
        };
        [limbs(|link| &link.source), limbs(|link| &link.target)]
    }

    /// Refuses a guess that could only give a mangled clip. A rig may lack the other's arms, wings or tail, but not
    /// its legs, and not while it has other limbs in their place.
    pub fn check(&self, target: &Character) -> Result<()> {
        let [from, to] = self.limbs();
        let unmatched: [Vec<Limb>; 2] =
            [from.difference(&to), to.difference(&from)].map(|rest| rest.copied().collect());
        let lacks_legs = unmatched.iter().flatten().any(|limb| limb.kind.is_leg());
        let has_others = unmatched.iter().all(|limbs| limbs.iter().any(|limb| limb.kind != LimbKind::Fin));
        let linked = self.links.iter().filter(|link| !link.source.is_empty()).map(|link| link.target.len());
        let bones = target.joints.iter().filter(|joint| joint.role.is_part() && joint.role != Role::Root).count();
        let shares_little = from.is_disjoint(&to) && linked.sum::<usize>() * 2 <= bones;
        if !(lacks_legs || has_others || shares_little) {
            return Ok(());
        }
        let mut lists = unmatched.map(|limbs| limbs.iter().map(Limb::to_string).collect::<Vec<_>>());
        for role in [Role::Spine, Role::Head, Role::Tail].into_iter().filter(|_| shares_little) {
            let [from, to] = self.joints(role).map(<[_]>::is_empty);
            lists[usize::from(from)].extend((from != to).then(|| role.to_string()));
        }
        let lists = lists.iter().zip(["source", "target"]).filter(|(list, _)| !list.is_empty());
        let lists: Vec<String> = lists.map(|(list, rig)| format!("the {rig}'s {}", list.join(", "))).collect();
        Err(Error::new(
            format!("the rigs cannot correspond: nothing matches {}", lists.join(", or ")),
            "choose a source with the same limbs, or pair the joints yourself with --write-map and --map",
        ))
    }
}

/// A source with one finger beside its thumb curls all four of the target's.
fn spread_mitten(from: &mut BTreeMap<Role, Vec<usize>>, to: &BTreeMap<Role, Vec<usize>>, side: Side) {
    let fingers = Finger::ALL[1..].iter().filter(|&&finger| from.contains_key(&Role::Finger(side, finger, 1)));
    let &[&only] = &fingers.collect::<Vec<_>>()[..] else { return };
    for (&finger, joint) in Finger::ALL[1..].iter().flat_map(|finger| (1..=3).map(move |joint| (finger, joint))) {
        let role = Role::Finger(side, finger, joint);
        if let Some(joints) = from.get(&Role::Finger(side, only, joint)).filter(|_| to.contains_key(&role)) {
            from.insert(role, joints.clone());
        }
    }
}
