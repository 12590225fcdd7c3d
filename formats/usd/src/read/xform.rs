//! A prim's stack of transform operations.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use rigline_scene::{Error, Result, Transform};

use crate::stage::{Attribute, Prim, Value};

/// Axes that lean by less than this, in radians, are square.
const LEAST_SHEAR: f64 = 1e-4;

pub struct Xform {
    /// The prim ignores the transforms above it.
    pub resets: bool,
    ops: Vec<Op>,
}

struct Op {
    /// Such as `translate` or `rotateXYZ`.
    kind: String,
    is_inverse: bool,
    attribute: Attribute,
}

impl Xform {
    pub fn new(prim: &Prim) -> Result<Self> {
        let order = prim.texts("xformOpOrder");
        let reset = order.iter().rposition(|name| name == "!resetXformStack!");
        let op = |name: &String| {
            let plain = name.trim_start_matches("!invert!");
            let kind = plain.split(':').nth(1).unwrap_or_default().to_owned();
            let op = Op { kind, is_inverse: plain != name, attribute: prim.attribute(plain) };
            let mut values = op.attribute.default.iter().chain(op.attribute.samples.iter().map(|(_, value)| value));
            match values.all(|value| op.step(value).is_some()) {
                true => Ok(op),
                false => Err(Error::invalid(format!("`{name}` of `{}` is not a valid transform", prim.path))),
            }
        };
        let ops = order[reset.map_or(0, |reset| reset + 1)..].iter().map(op).collect::<Result<_>>()?;
        Ok(Self { resets: reset.is_some(), ops })
    }

    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.ops.iter().map(|op| &op.attribute)
    }

    /// Whether USD goes from key to key as a clip does.
    pub fn is_linear(&self) -> bool {
        let mut plain = ["translate", "orient", "scale"].into_iter();
        !self.attributes().any(Attribute::varies)
            || self.ops.iter().all(|op| !op.is_inverse && plain.any(|kind| kind == op.kind))
    }

    /// At a time code, or at rest.
    pub fn at(&self, code: Option<f64>) -> Local {
        let step = |op: &Op| match code {
            Some(code) => op.step(&*op.attribute.at(code)?),
            None => op.step(op.attribute.rest()?),
        };
        self.ops.iter().filter_map(step).fold(Local::Parts(Transform::IDENTITY), Local::then)
    }
}

impl Op {
    fn step(&self, value: &Value) -> Option<Local> {
        let lower = self.kind.trim_end_matches(['X', 'Y', 'Z']);
        let axes: Vec<usize> = self.kind[lower.len()..].bytes().map(|letter| usize::from(letter - b'X')).collect();
        let vector = |others: f64| match (value.numbers(), &axes[..]) {
            (&[x, y, z], [] | [_, _, _]) => Some(DVec3::new(x, y, z)),
            (&[only], &[axis]) => {
                Some(DVec3::select(DVec3::AXES[axis].cmpeq(DVec3::ONE), [only; 3].into(), [others; 3].into()))
            }
            _ => None,
        };
        let mut parts = Transform::IDENTITY;
        match lower {
            "translate" => parts.translation = vector(0.0)?,
            "scale" => parts.scale = vector(1.0)?,
            "orient" => parts.rotation = value.rotations().next()?,
            "rotate" => {
                let degrees = vector(0.0)?;
                let turn = |&axis: &usize| DQuat::from_axis_angle(DVec3::AXES[axis], degrees[axis].to_radians());
                parts.rotation = axes.iter().map(turn).reduce(|first, next| next * first)?;
            }
            "transform" => {
                let matrix = value.matrices().next()?;
                return Some(Local::Matrix(if self.is_inverse { matrix.inverse() } else { matrix }));
            }
            _ => return None,
        }
        if self.is_inverse {
            // An operation has only one part, so the parts invert one by one.
            let Transform { translation, rotation, scale } = parts;
            parts = Transform { translation: -translation, rotation: rotation.inverse(), scale: scale.recip() };
        }
        Some(Local::Parts(parts))
    }
}

/// A transform stays in parts for as long as it can, which keeps zero and negative scales as they were written.
#[derive(Clone, Copy)]
pub enum Local {
    Parts(Transform),
    Matrix(DAffine3),
}

impl Local {
    fn then(self, inner: Self) -> Self {
        let is_uniform = |scale: DVec3| scale.min_element() == scale.max_element();
        match (self, inner) {
            (Self::Parts(a), Self::Parts(b)) if is_uniform(a.scale) || b.rotation == DQuat::IDENTITY => {
                let translation = a.translation + a.rotation * (a.scale * b.translation);
                Self::Parts(Transform { translation, rotation: a.rotation * b.rotation, scale: a.scale * b.scale })
            }
            _ => Self::Matrix(self.matrix() * inner.matrix()),
        }
    }

    pub fn matrix(self) -> DAffine3 {
        match self {
            Self::Parts(parts) => parts.matrix(),
            Self::Matrix(matrix) => matrix,
        }
    }

    /// Without its shear.
    pub fn transform(self) -> Transform {
        match self {
            Self::Parts(parts) => parts,
            Self::Matrix(matrix) => Transform::from_matrix(matrix),
        }
    }

    pub fn is_sheared(self) -> bool {
        let Self::Matrix(matrix) = self else { return false };
        let [x, y, z] = [0, 1, 2].map(|axis| matrix.matrix3.col(axis).normalize_or_zero());
        [x.dot(y), y.dot(z), z.dot(x)].iter().any(|lean| lean.abs() > LEAST_SHEAR)
    }

    /// A transform and a rotation within it that together have the shear: a singular value decomposition.
    pub fn split(self) -> (Transform, DQuat) {
        let (mut outer, mut turn) = (self.matrix(), DQuat::IDENTITY);
        // Each step turns two axes until they are square to each other.
        for about in (0..3).cycle().take(30) {
            let (a, b) = (outer.matrix3.col((about + 1) % 3), outer.matrix3.col((about + 2) % 3));
            let longer = a.length_squared() - b.length_squared();
            // The smallest such turn: a larger one would swap the axes, round and round.
            let angle = (2.0 * a.dot(b) * longer.signum()).atan2(longer.abs()) / 2.0;
            let step = DQuat::from_axis_angle(DVec3::AXES[about], angle);
            outer.matrix3 *= DMat3::from_quat(step);
            turn *= step;
        }
        (Transform::from_matrix(outer), turn.inverse().normalize())
    }
}
