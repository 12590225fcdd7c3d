//! Metadata and values in the form that the writer takes.

use openusd::sdf;

use super::{Stage, Value, text::restore};
use crate::layer::{self, Data, Scalar, Type};

/// The metadata that is copied, whether of a layer, a prim or an attribute. The rest composes the stage, or is derived.
const FIELDS: [(&str, Type); 16] = [
    ("comment", Type::STRING),
    ("documentation", Type::STRING),
    ("displayName", Type::STRING),
    ("displayGroup", Type::STRING),
    ("hidden", Type::BOOL),
    ("kind", Type::TOKEN),
    ("assetInfo", Type::DICTIONARY),
    ("sdrMetadata", Type::DICTIONARY),
    ("customData", Type::DICTIONARY),
    ("interpolation", Type::TOKEN),
    ("elementSize", Type::INT),
    ("unauthoredValuesIndex", Type::INT),
    ("colorSpace", Type::TOKEN),
    ("connectability", Type::TOKEN),
    ("renderType", Type::TOKEN),
    ("allowedTokens", Type::TOKEN.array()),
];
const OF_PRIMS: usize = 9;

const OF_LAYERS: [(&str, Type); 9] = [
    ("comment", Type::STRING),
    ("documentation", Type::STRING),
    ("customLayerData", Type::DICTIONARY),
    ("startTimeCode", Type::DOUBLE),
    ("endTimeCode", Type::DOUBLE),
    ("timeCodesPerSecond", Type::DOUBLE),
    ("framesPerSecond", Type::DOUBLE),
    ("kilogramsPerUnit", Type::DOUBLE),
    ("renderSettingsPrimPath", Type::STRING),
];

pub type Fields = Vec<(&'static str, layer::Value)>;

impl Stage {
    pub fn layer_fields(&self) -> Fields {
        let field = |(key, kind)| Some((key, typed(self.sound(self.inner.stage_metadata(key))??, kind)?));
        OF_LAYERS.into_iter().filter_map(field).collect()
    }

    /// Of a prim, or of one of its attributes.
    pub fn fields(&self, path: &str) -> Fields {
        let keys = if path.contains('.') { &FIELDS[..] } else { &FIELDS[..OF_PRIMS] };
        keys.iter().filter_map(|&(key, kind)| Some((key, typed(self.field(path, key)?, kind)?))).collect()
    }
}

fn typed(value: sdf::Value, kind: Type) -> Option<layer::Value> {
    let data = match value {
        sdf::Value::Dictionary(entries) if kind == Type::DICTIONARY => {
            let entry = |(key, value): (String, sdf::Value)| {
                let kind = type_of(&value)?;
                Some((restore(&key), typed(value, kind)?))
            };
            let mut entries: Vec<_> = entries.into_iter().filter_map(entry).collect();
            entries.sort_by(|a, b| a.0.cmp(&b.0));
            Data::Dictionary(entries)
        }
        // A text layer's `true` comes as a word.
        sdf::Value::Token(word) if kind == Type::BOOL => Data::Numbers(vec![f64::from(word.as_str() == "true")]),
        other => Value::new(other)?.to_data(kind)?,
    };
    Some(layer::Value { kind, data })
}

/// Of an entry in a dictionary. Rare kinds of number become doubles.
fn type_of(value: &sdf::Value) -> Option<Type> {
    use sdf::Value as V;
    Type::named(match value {
        V::Dictionary(_) => return Some(Type::DICTIONARY),
        V::Bool(_) => "bool",
        V::BoolVec(_) => "bool[]",
        V::Int(_) => "int",
        V::IntVec(_) => "int[]",
        V::Float(_) => "float",
        V::FloatVec(_) => "float[]",
        V::String(_) => "string",
        V::StringVec(_) => "string[]",
        V::Token(_) => "token",
        V::TokenVec(_) => "token[]",
        V::AssetPath(_) => "asset",
        V::AssetPathVec(_) => "asset[]",
        V::Vec2f(_) => "float2",
        V::Vec3f(_) => "float3",
        V::Vec4f(_) => "float4",
        V::Vec2d(_) => "double2",
        V::Vec3d(_) => "double3",
        V::Vec4d(_) => "double4",
        V::Vec2i(_) => "int2",
        V::Vec3i(_) => "int3",
        V::Matrix4d(_) => "matrix4d",
        V::Double(_) | V::Half(_) | V::Uchar(_) | V::Uint(_) | V::Int64(_) | V::Uint64(_) => "double",
        _ => "double[]",
    })
}

impl Value {
    /// `None` if it is no value of that type.
    pub fn to_data(&self, kind: Type) -> Option<Data> {
        let fits = |count: usize| if kind.is_array { count.is_multiple_of(kind.width) } else { count == kind.width };
        let is_numbers = matches!(self, Self::Numbers { .. } | Self::Quaternions(_));
        match kind.scalar {
            Scalar::Dictionary => None,
            Scalar::String | Scalar::Token | Scalar::Asset => {
                let unquotable: &[char] = if kind.scalar == Scalar::Asset { &['@', '\n', '\r'] } else { &[] };
                let texts = self.texts().iter().map(|text| text.replace(unquotable, "_"));
                (!is_numbers && fits(texts.len())).then(|| kind.texts(texts).data)
            }
            Scalar::Bool | Scalar::Int | Scalar::Long => {
                let whole = self.numbers().iter().map(|number| number.round());
                (is_numbers && fits(whole.len())).then(|| Data::Numbers(whole.collect()))
            }
            _ => (is_numbers && fits(self.numbers().len())).then(|| Data::Numbers(self.numbers().to_vec())),
        }
    }
}
