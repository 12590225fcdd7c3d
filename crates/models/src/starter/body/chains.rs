//! Cuts a rig into the chains of joints that become limbs, and says where along each its four bones end.

use glam::DVec3;
use rigline_anim::anatomy::{Anatomy, LimbKind, Role, Segment, Side};

use super::{BONES, Kind};

const MOST_LIMBS: usize = 13;
// Lengths are in body sizes.
/// The bones that are made up for a head, and for a hand or foot, so that their rotations show.
const HEAD: f64 = 0.11;
const HAND: f64 = 0.06;
/// A chain that is longer than this and has more joints, as a snake's spine has, makes two limbs.
const LONG: (f64, usize) = (0.6, 7);

/// A place that moves with one of the anatomy's points.
#[derive(Debug, Clone, Copy)]
pub struct Marker {
    pub point: usize,
    /// At rest, in body space.
    pub offset: DVec3,
}

pub struct Chain {
    pub kind: Kind,
    /// The first is the fork that it hangs from.
    pub markers: Vec<Marker>,
    /// How far along the chain each marker is.
    pub arcs: Vec<f64>,
    /// The same for the end of each proxy bone.
    pub stops: [f64; BONES],
    /// How many of those bones, from the first, bend as one curve.
    pub supple: usize,
}

/// The trunk, and then the other chains, each after the one that it hangs from. `roles` has one for each point.
pub fn find(anatomy: &Anatomy, roles: &[Role]) -> Vec<Chain> {
    let finder = Finder::new(anatomy, roles);
    let (mut chains, mut waiting, mut next) = (Vec::new(), Vec::new(), Some(finder.trunk()));
    while let Some(chain) = next.filter(|_| chains.len() < MOST_LIMBS) {
        waiting.extend(finder.branches(&chain));
        chains.extend(finder.halves(chain));
        let best = (0..waiting.len()).max_by(|&a, &b| waiting[a].worth().total_cmp(&waiting[b].worth()));
        next = best.map(|best| waiting.swap_remove(best));
    }
    chains
}

impl Marker {
    fn at(point: usize) -> Self {
        Self { point, offset: DVec3::ZERO }
    }

    pub fn rest(self, anatomy: &Anatomy) -> DVec3 {
        anatomy.points[self.point].rest + self.offset
    }
}

impl Chain {
    /// Its stops are on its joints if it has few, and else evenly spread.
    fn new(anatomy: &Anatomy, kind: Kind, markers: Vec<Marker>) -> Self {
        let mut arcs = vec![0.0];
        for [from, to] in markers.array_windows() {
            arcs.push(arcs[arcs.len() - 1] + from.rest(anatomy).distance(to.rest(anatomy)));
        }
        let mut stops = arcs.clone();
        if stops.len() > BONES + 1 {
            stops = (0..=BONES).map(|stop| arcs[arcs.len() - 1] * stop as f64 / BONES as f64).collect();
        }
        while stops.len() <= BONES {
            let gap = |end: &usize| stops[*end] - stops[end - 1];
            let end = (1..stops.len()).max_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(1);
            stops.insert(end, stops[end].midpoint(stops[end - 1]));
        }
        let supple = if markers.len() > BONES + 1 { BONES } else { 0 };
        Self { kind, markers, arcs, stops: std::array::from_fn(|stop| stops[stop + 1]), supple }
    }

    fn length(&self) -> f64 {
        self.arcs[self.arcs.len() - 1]
    }

    /// Rounded, so that twins tie whatever the rig's scale.
    fn worth(&self) -> f64 {
        (self.length() * 1e3).round() / 1e3 + f64::from(self.kind != Kind::Other)
    }

    /// The marker at the start of the rig's bone that leads to `arc`.
    pub fn bone_before(&self, arc: f64) -> usize {
        self.arcs.partition_point(|&start| start < arc - 1e-9).clamp(1, self.arcs.len() - 1) - 1
    }

    pub fn marker_at(&self, anatomy: &Anatomy, arc: f64) -> Marker {
        let bone = self.bone_before(arc);
        let (from, to, past) = (self.markers[bone], self.markers[bone + 1], self.arcs[bone + 1] - arc);
        let place = to.rest(anatomy).move_towards(from.rest(anatomy), past);
        if past < 1e-6 { to } else { Marker { point: from.point, offset: place - anatomy.points[from.point].rest } }
    }
}

struct Finder<'a> {
    anatomy: &'a Anatomy,
    roles: &'a [Role],
    /// For each point, the end below it that is farthest along the bones, and how far that is from the point's parent.
    ends: Vec<(usize, f64)>,
}

impl<'a> Finder<'a> {
    fn new(anatomy: &'a Anatomy, roles: &'a [Role]) -> Self {
        let mut ends: Vec<(usize, f64)> = (0..roles.len()).map(|point| (point, 0.0)).collect();
        for (point, parent) in anatomy.tree.edges().rev() {
            ends[point].1 += anatomy.points[point].rest.distance(anatomy.points[parent].rest);
            if ends[point].1 >= ends[parent].1 {
                ends[parent] = ends[point];
            }
        }
        Self { anatomy, roles, ends }
    }

    fn rest(&self, point: usize) -> DVec3 {
        self.anatomy.points[point].rest
    }

    /// `points`, continued to an end. Along the middle of the body it keeps to the middle, and to the front.
    fn descend(&self, mut points: Vec<usize>) -> Vec<usize> {
        loop {
            let here = points[points.len() - 1];
            let merit = |&child: &usize| {
                let (end, reach) = (self.rest(self.ends[child].0), self.ends[child].1);
                let is_middle = Side::of(self.rest(here)) == Side::Middle && end.x.abs() < 0.03 && reach > 0.06;
                let is_spare = matches!(self.roles[child], Role::Ear(_) | Role::Eye(_) | Role::Jaw);
                reach + f64::from(is_middle) * (2.0 + end.y + end.z) - f64::from(is_spare)
            };
            match self.anatomy.tree.children(here).iter().max_by(|a, b| merit(a).total_cmp(&merit(b))) {
                Some(&child) => points.push(child),
                None => return points,
            }
        }
    }

    fn trunk(&self) -> Chain {
        let head = (1..self.roles.len()).find(|&point| self.roles[point] == Role::Head);
        let mut spine: Vec<usize> = self.anatomy.tree.lineage(head.unwrap_or(0)).collect();
        spine.reverse();
        let rise = head.map_or(0.0, |head| (self.rest(head) - self.rest(0)).normalize_or_zero().y);
        let Some(head) = head.filter(|_| !self.anatomy.legs.is_empty() || rise > 0.8) else {
            // With nothing longer in the middle, the way down may lead into a leg.
            let is_limb =
                |point: usize| self.anatomy.points[point].twin.is_some() && Side::of(self.rest(point)) != Side::Middle;
            let points = self.descend(spine).into_iter().take_while(|&point| point == 0 || !is_limb(point));
            let mut markers: Vec<Marker> = points.map(Marker::at).collect();
            markers.extend((markers.len() == 1).then_some(Marker { point: 0, offset: DVec3::Y * HEAD }));
            return Chain::new(self.anatomy, Kind::Trunk, markers);
        };
        let crown = Marker { point: head, offset: HEAD * if rise > 0.8 { DVec3::Y } else { DVec3::Z } };
        let chain =
            Chain::new(self.anatomy, Kind::Trunk, spine.iter().copied().map(Marker::at).chain([crown]).collect());
        let to_head = chain.arcs[spine.len() - 1];
        let neck = spine.iter().position(|&point| self.roles[point] == Role::Neck).filter(|&neck| neck > 0);
        let to_neck = neck.map_or(0.85 * to_head, |neck| chain.arcs[neck]);
        Chain { stops: [0.45 * to_neck, to_neck, to_head, chain.length()], supple: 2, ..chain }
    }

    /// The chains that hang from this one and are large enough to see. Fingers, ears and twist joints are not.
    fn branches(&self, chain: &Chain) -> Vec<Chain> {
        let is_on_chain = |point: usize| chain.markers.iter().any(|marker| marker.point == point);
        let mut forks: Vec<usize> = chain.markers.iter().map(|marker| marker.point).collect();
        forks.drain(..usize::from(chain.kind != Kind::Trunk));
        forks.dedup();
        let mut branches = Vec::new();
        for fork in forks {
            for &child in self.anatomy.tree.children(fork).iter().filter(|&&child| !is_on_chain(child)) {
                let points = self.descend(vec![fork, child]);
                let kind = self.kind(&points);
                let least = match self.roles[child] {
                    Role::Ear(_) | Role::Eye(_) | Role::Finger(..) => continue,
                    _ if self.anatomy.points[child].tip.is_some() || self.anatomy.points[child].is_twist => continue,
                    role if role.limb().is_some() && role.limb() == self.roles[fork].limb() => continue,
                    Role::Jaw if chain.markers[chain.markers.len() - 1].offset.y == 0.0 => 0.04,
                    _ if matches!(self.roles[fork], Role::Head | Role::Limb(..)) => 0.25,
                    _ if kind == Kind::Other => 0.13,
                    _ => 0.05,
                };
                branches.extend((self.ends[child].1 > least && points.len() > 2).then(|| self.limb(kind, points)));
            }
        }
        branches
    }

    fn kind(&self, points: &[usize]) -> Kind {
        let kind = |&point: &usize| match self.roles[point] {
            Role::Tail => Some(Kind::Tail),
            Role::Limb(limb, _) if limb.kind.is_leg() => Some(Kind::Leg),
            Role::Limb(limb, _) if limb.kind == LimbKind::Arm => Some(Kind::Arm),
            Role::Limb(limb, _) if limb.kind == LimbKind::Wing => Some(Kind::Wing),
            _ => None,
        };
        let stands = self.anatomy.legs.iter().any(|leg| points[1..].contains(&leg.hip));
        points[1..].iter().rev().find_map(kind).unwrap_or(if stands { Kind::Leg } else { Kind::Other })
    }

    /// An arm, leg or wing has its stops at the shoulder, the elbow, the wrist and the end of the hand.
    fn limb(&self, kind: Kind, mut points: Vec<usize>) -> Chain {
        let is_jointed = matches!(kind, Kind::Leg | Kind::Arm | Kind::Wing);
        let roles: Vec<Role> = points.iter().map(|&point| self.roles[point]).collect();
        let find = |wanted: Segment| (1..roles.len()).find(|&at| matches!(roles[at], Role::Limb(_, s) if s == wanted));
        let mut made_up = None;
        if let Some(hand) = find(Segment::Extremity).filter(|_| matches!(kind, Kind::Leg | Kind::Arm)) {
            let toward = |to: usize| self.rest(points[to]) - self.rest(points[hand]);
            let toe = (hand + 1..points.len()).find(|&toe| toward(toe).length() > 0.02);
            let along = match (kind, toe) {
                (Kind::Leg, _) => DVec3::new(0.0, -0.4, 0.9),
                (_, Some(_)) => toward(points.len() - 1).normalize_or_zero() - toward(hand - 1).normalize_or_zero(),
                _ => -toward(hand - 1),
            };
            let toe = toe.filter(|_| kind == Kind::Leg);
            made_up = toe.is_none().then(|| Marker { point: points[hand], offset: HAND * along.normalize_or_zero() });
            points.truncate(toe.unwrap_or(hand) + 1);
        }
        let chain = Chain::new(self.anatomy, kind, points.iter().copied().map(Marker::at).chain(made_up).collect());
        let last = chain.arcs.len() - 1;
        if !is_jointed && (kind == Kind::Tail || last > BONES) {
            return chain;
        }
        let next = |at: usize| (at + 1..last).find(|&at| !self.anatomy.points[points[at]].is_twist).unwrap_or(last);
        let below = |at: usize, found: Option<usize>| found.filter(|&to| to > at && to <= last).unwrap_or(next(at));
        let top = below(0, find(Segment::Upper));
        let knee = below(top, find(Segment::Lower));
        let ankle = below(knee, find(Segment::Cannon).or(find(Segment::Extremity)));
        let [top, knee, ankle, end] = [top, knee, ankle, last].map(|at| chain.arcs[at]);
        let knee = if knee < end { knee } else { top + 0.45 * (end - top) };
        let ankle = if ankle < end { ankle } else { knee + 0.8 * (end - knee) };
        Chain { stops: [top, knee, ankle, end], supple: 0, ..chain }
    }

    fn halves(&self, chain: Chain) -> Vec<Chain> {
        if chain.supple < BONES || chain.length() < LONG.0 || chain.markers.len() < LONG.1 {
            return vec![chain];
        }
        let middle = chain.bone_before(chain.length() / 2.0).max(1);
        let far_kind = if chain.kind == Kind::Trunk { Kind::Other } else { chain.kind };
        let halves = [(chain.kind, &chain.markers[..=middle]), (far_kind, &chain.markers[middle..])];
        halves.map(|(kind, markers)| Chain::new(self.anatomy, kind, markers.to_vec())).into()
    }
}
