//! Values without their precision: USD's sixty types come down to numbers, texts and files.

use std::borrow::Cow;

use glam::{DAffine3, DMat4, DQuat, DVec3};
use openusd::{gf::f16, sdf};
use rigline_scene::{KeyValue, Properties};

use super::{files::without_suffix, text::restore};

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// `width` numbers an item.
    Numbers {
        values: Vec<f64>,
        width: usize,
    },
    /// X, Y, Z and W of each.
    Quaternions(Vec<f64>),
    Texts(Vec<String>),
    /// `found` is for [`Stage::file`](super::Stage::file).
    Asset {
        authored: String,
        found: Option<String>,
    },
}

fn tuples<T, N: Into<f64>, const WIDTH: usize>(items: impl IntoIterator<Item = T>) -> Value
where
    [N; WIDTH]: From<T>,
{
    let tuples: Vec<[f64; WIDTH]> = items.into_iter().map(|item| <[N; WIDTH]>::from(item).map(Into::into)).collect();
    Value::Numbers { values: tuples.into_flattened(), width: WIDTH }
}

fn scalars<N: Into<f64>>(items: impl IntoIterator<Item = N>) -> Value {
    Value::Numbers { values: items.into_iter().map(Into::into).collect(), width: 1 }
}

fn texts<'a>(items: impl IntoIterator<Item = &'a str>) -> Value {
    Value::Texts(items.into_iter().map(restore).collect())
}

impl Value {
    /// `None` for a blocked value, and for the types that no attribute has.
    pub(super) fn new(value: sdf::Value) -> Option<Self> {
        use sdf::Value as V;
        macro_rules! convert {
            (
                scalars: $($scalar:ident $scalars:ident),*;
                tuples: $($tuple:ident $tuples:ident $number:ty, $width:literal),*;
                quaternions: $($quaternion:ident $quaternions:ident),*;
            ) => {
                match value {
                    $(V::$scalar(item) => scalars([item]), V::$scalars(items) => scalars(items),)*
                    $(V::$tuple(item) => tuples::<_, $number, $width>([item]),
                      V::$tuples(items) => tuples::<_, $number, $width>(items),)*
                    $(V::$quaternion(q) => Self::Quaternions([q.x, q.y, q.z, q.w].map(f64::from).into()),
                      V::$quaternions(items) => {
                          let items: Vec<_> = items.iter().map(|q| [q.x, q.y, q.z, q.w].map(f64::from)).collect();
                          Self::Quaternions(items.into_flattened())
                      })*
                    other => return Self::irregular(other),
                }
            };
        }
        Some(convert! {
            scalars: Bool BoolVec, Uchar UcharVec, Int IntVec, Uint UintVec, Half HalfVec, Float FloatVec,
                Double DoubleVec;
            tuples: Vec2h Vec2hVec f16, 2, Vec2f Vec2fVec f32, 2, Vec2d Vec2dVec f64, 2, Vec2i Vec2iVec i32, 2,
                Vec3h Vec3hVec f16, 3, Vec3f Vec3fVec f32, 3, Vec3d Vec3dVec f64, 3, Vec3i Vec3iVec i32, 3,
                Vec4h Vec4hVec f16, 4, Vec4f Vec4fVec f32, 4, Vec4d Vec4dVec f64, 4, Vec4i Vec4iVec i32, 4,
                Matrix2d Matrix2dVec f64, 4, Matrix3d Matrix3dVec f64, 9, Matrix4d Matrix4dVec f64, 16;
            quaternions: Quath QuathVec, Quatf QuatfVec, Quatd QuatdVec;
        })
    }

    fn irregular(value: sdf::Value) -> Option<Self> {
        use sdf::Value as V;
        Some(match value {
            V::Int64(item) => scalars([item as f64]),
            V::Uint64(item) => scalars([item as f64]),
            V::Int64Vec(items) => scalars(items.into_iter().map(|item| item as f64)),
            V::Uint64Vec(items) => scalars(items.into_iter().map(|item| item as f64)),
            V::String(text) => texts([text.as_str()]),
            V::Token(text) => texts([text.as_str()]),
            V::StringVec(items) => texts(items.iter().map(String::as_str)),
            V::TokenVec(items) => texts(items.iter().map(|item| item.as_str())),
            V::AssetPathVec(items) => texts(items.iter().map(|item| item.as_str())),
            V::AssetPath(path) => {
                let found = path.resolved_path().map(|resolved| without_suffix(resolved).to_owned());
                Self::Asset { authored: path.into_string(), found }
            }
            _ => return None,
        })
    }

    pub fn numbers(&self) -> &[f64] {
        match self {
            Self::Numbers { values, .. } | Self::Quaternions(values) => values,
            _ => &[],
        }
    }

    pub fn texts(&self) -> &[String] {
        match self {
            Self::Texts(texts) => texts,
            Self::Asset { authored, .. } => std::slice::from_ref(authored),
            _ => &[],
        }
    }

    pub fn width(&self) -> usize {
        match self {
            Self::Numbers { width, .. } => *width,
            Self::Quaternions(_) => 4,
            _ => 1,
        }
    }

    pub fn vectors(&self) -> impl ExactSizeIterator<Item = DVec3> {
        self.numbers().as_chunks().0.iter().map(|&vector| DVec3::from_array(vector))
    }

    pub fn rotations(&self) -> impl ExactSizeIterator<Item = DQuat> {
        self.numbers().as_chunks().0.iter().map(|&rotation| DQuat::from_array(rotation).settle())
    }

    /// USD's rows are our columns.
    pub fn matrices(&self) -> impl ExactSizeIterator<Item = DAffine3> {
        self.numbers().as_chunks().0.iter().map(|matrix| DAffine3::from_mat4(DMat4::from_cols_array(matrix)))
    }

    /// A negative index becomes one that nothing has.
    pub fn indices(&self) -> impl ExactSizeIterator<Item = u32> {
        self.numbers().iter().map(|&index| if index < 0.0 { u32::MAX } else { index as u32 })
    }

    /// `type_name` tells what the numbers were.
    pub fn to_json(&self, type_name: &str) -> serde_json::Value {
        let number = |&number: &f64| match type_name.trim_end_matches("[]") {
            "bool" => (number != 0.0).into(),
            name if name.starts_with(['i', 'u']) => (number as i64).into(),
            // The shortest decimal that gives the same single-precision number.
            name if name.starts_with("float") || name.ends_with('f') => {
                (number as f32).to_string().parse().unwrap_or(number).into()
            }
            _ => number.into(),
        };
        let item = |item: &[f64]| if let [only] = item { number(only) } else { item.iter().map(number).collect() };
        let texts = self.texts().iter().map(|text| text.as_str().into());
        let mut items: Vec<serde_json::Value> = self.numbers().chunks(self.width()).map(item).chain(texts).collect();
        if items.len() == 1 && !type_name.ends_with("[]") { items.remove(0) } else { items.into() }
    }

    /// As USD interpolates: arrays of different lengths, and texts, are held.
    fn blend(&self, other: &Self, share: f64) -> Self {
        match self {
            _ if self.numbers().len() != other.numbers().len() => self.clone(),
            Self::Numbers { values, width } => {
                let values = values.iter().zip(other.numbers()).map(|(a, b)| a + (b - a) * share).collect();
                Self::Numbers { values, width: *width }
            }
            Self::Quaternions(_) => Self::Quaternions(
                self.rotations().zip(other.rotations()).flat_map(|(a, b)| a.blend(b, share).to_array()).collect(),
            ),
            _ => self.clone(),
        }
    }
}

/// The entries of a dictionary, sorted by key.
pub(super) fn dictionary(value: sdf::Value) -> Properties {
    let sdf::Value::Dictionary(entries) = value else { return Properties::new() };
    let json = |value| match value {
        sdf::Value::Dictionary(_) => Some(dictionary(value).into()),
        sdf::Value::Bool(flag) => Some(flag.into()),
        sdf::Value::Int(number) => Some(number.into()),
        _ => Some(Value::new(value)?.to_json("")),
    };
    let mut entries: Properties = entries.into_iter().filter_map(|(k, v)| Some((restore(&k), json(v)?))).collect();
    entries.sort_keys();
    entries
}

/// An attribute's values after composition.
#[derive(Debug, Clone, Default)]
pub struct Attribute {
    pub default: Option<Value>,
    /// By time code, in order.
    pub samples: Vec<(f64, Value)>,
}

impl Attribute {
    /// The default value, or else the first sample.
    pub fn rest(&self) -> Option<&Value> {
        self.default.as_ref().or(self.samples.first().map(|(_, value)| value))
    }

    pub fn at(&self, code: f64) -> Option<Cow<'_, Value>> {
        let after = self.samples.partition_point(|(key, _)| *key <= code);
        let Some((from, value)) = self.samples.get(after.saturating_sub(1)) else {
            return self.default.as_ref().map(Cow::Borrowed);
        };
        Some(match self.samples.get(after) {
            Some((to, next)) if code > *from => Cow::Owned(value.blend(next, (code - from) / (to - from))),
            _ => Cow::Borrowed(value),
        })
    }

    pub fn codes(&self) -> impl Iterator<Item = f64> {
        self.samples.iter().map(|(code, _)| *code)
    }

    pub fn varies(&self) -> bool {
        self.samples.windows(2).any(|pair| pair[0].1 != pair[1].1)
    }
}
