//! What a sample lacks of the kind of action that its words name. The critic goes by the gist, and misses these.

use glam::Vec3;

use super::{
    body::{BONES, Kind, Proxy, bones_of, bounds},
    perform::Performance,
    script::Script,
};

/// Words for actions that are over only when the body is back as it started.
const RETURNING: &str = "bow curtsy squat duck dodge flinch jump hop pick";
const STRIKES: &str = "punch jab kick attack strike bite snap slash stab chop ram lunge throw headbutt";
const SINKING: &str = "sit lie lay kneel squat die collapse faint";
const TO_AND_FRO: &str = "wave clap applaud applause wag shake nod knock flap jacks";
const EVEN_GAITS: &str = "walk run jog trot march stroll sprint crawl scuttle";

impl Performance {
    /// From 0 to 1.5.
    pub fn shortfall(&self, script: &Script, proxy: &Proxy) -> f32 {
        let frames: Vec<Vec<Vec3>> = self.poses.iter().map(|pose| proxy.points(pose)).collect();
        // Each limb's end, as the root sees it.
        let way =
            |limb: usize| frames.iter().map(|points| points[bones_of(limb).end - 1] - points[0]).collect::<Vec<_>>();
        let ways: Vec<Vec<Vec3>> = (0..proxy.limbs.len()).map(way).collect();
        let height = |frame: usize| frames[frame][BONES].y / proxy.points(&proxy.reference())[BONES].y.max(0.1);
        let (first, last) = (height(0), height(frames.len() - 1));
        let is_whole = !self.is_cycle && !script.mentions("stay hold remain keep while from idle");
        let (is_strike, is_one) = (is_whole && script.is_a_strike(), script.parts.len() == 1);
        let returns = is_strike || is_whole && is_one && script.mentions(RETURNING);
        let (low, high) = bounds(&frames.iter().map(|points| bounds(points).0).collect::<Vec<_>>());
        let rise = self.poses.iter().map(|pose| pose.root.y - self.poses[0].root.y).fold(0.0, f32::max);
        let (lift, is_legless) = (high.y - low.y, proxy.limbs_of(Kind::Leg).count() == 0);
        let lacks = [
            (true, 6.0 * (snap(&frames) - 0.1)),
            (
                is_strike && !self.is_afloat && !script.mentions("jump leap fly pounce"),
                8.0 * (lift.max(0.7 * rise) - 0.05),
            ),
            (self.is_cycle && !self.is_afloat && script.mentions("walk march stroll idle"), 12.0 * (lift - 0.02)),
            (
                self.is_cycle && is_legless && script.mentions("swim"),
                1.0 - ways.iter().map(|way| sweep(way)).fold(0.0, f32::max) / 0.25,
            ),
            (returns || is_whole && script.mentions(SINKING) && !script.mentions("up"), 5.0 * (0.88 - first)),
            (returns, 5.0 * ((last - first.min(1.0)).abs() - 0.06)),
            (
                is_whole && is_one && script.mentions("sit lie lay kneel") && !script.mentions("up and stand"),
                5.0 * (last - 0.8),
            ),
            (is_strike, (5.0 - suddenness(&ways)) / 3.0),
            (
                !self.is_cycle && script.mentions(TO_AND_FRO),
                1.0 - ways.iter().map(|way| reversals(way)).fold(0.0, f32::max) / 7.0,
            ),
            (self.is_cycle && script.is_an_even_gait(), 3.0 * unevenness(proxy, &ways)),
        ];
        lacks.into_iter().filter(|(applies, _)| *applies).map(|(_, lack)| lack.max(0.0)).sum::<f32>().min(1.5)
    }
}

impl Script {
    pub fn is_an_even_gait(&self) -> bool {
        self.mentions(EVEN_GAITS) && !self.mentions("limp injured hurt wounded zombie left right sideways")
    }

    pub fn is_a_strike(&self) -> bool {
        self.parts.len() == 1 && self.mentions(STRIKES) && !self.mentions("and repeatedly several time walk run")
    }
}

/// The farthest that a point is, in any frame, from where its last step would have taken it.
fn snap(frames: &[Vec<Vec3>]) -> f32 {
    let misses =
        frames.array_windows().flat_map(|[a, b, c]| (0..a.len()).map(|at| (a[at] - 2.0 * b[at] + c[at]).length()));
    misses.fold(0.0, f32::max)
}

/// How many times as fast the limbs go at their fastest as they do mostly.
fn suddenness(ways: &[Vec<Vec3>]) -> f32 {
    let speed = |frame: usize| ways.iter().map(|way| way[frame].distance(way[frame - 1])).sum::<f32>();
    let mut speeds: Vec<f32> = (1..ways[0].len()).map(speed).collect();
    speeds.sort_by(f32::total_cmp);
    speeds.last().map_or(0.0, |fastest| fastest / speeds[speeds.len() / 2].max(1e-4))
}

/// How much wider a point swings in its main plane, across or up and down, than in the other.
fn sweep(way: &[Vec3]) -> f32 {
    let (low, high) = bounds(way);
    let [across, up, _] = (high - low).to_array();
    across.max(up) - 2.0 * across.min(up)
}

/// How often a point plainly turns back, along the axis on which it does so most.
fn reversals(way: &[Vec3]) -> f32 {
    const PLAIN: f32 = 0.035;
    let along = |axis: usize| {
        let (mut count, mut direction, mut farthest) = (0.0_f32, 1.0_f32, way[0][axis]);
        for place in way {
            let gain = (place[axis] - farthest) * direction;
            if gain < -PLAIN {
                (count, direction) = (count + 1.0, -direction);
            }
            if !(-PLAIN..=0.0).contains(&gain) {
                farthest = place[axis];
            }
        }
        count
    };
    along(0).max(along(1)).max(along(2))
}

/// The largest share by which a leg's stride falls short of its twin's.
fn unevenness(proxy: &Proxy, ways: &[Vec<Vec3>]) -> f32 {
    let stride = |leg: usize| {
        let (low, high) = bounds(&ways[leg]);
        (high - low).with_y(0.0).length().max(1e-3)
    };
    let legs = proxy.limbs_of(Kind::Leg);
    let twins = |&(a, b): &(usize, usize)| proxy.limbs[a].rank == proxy.limbs[b].rank;
    let pairs = legs.clone().flat_map(|a| legs.clone().map(move |b| (a, b))).filter(twins);
    pairs.map(|(a, b)| 1.0 - stride(a) / stride(b)).fold(0.0, f32::max)
}
