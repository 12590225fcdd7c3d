//! The types of value that are written.

use std::fmt;

use glam::{DAffine3, DMat4};

use super::rep;

/// What each number or text of a type is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Int,
    Long,
    Half,
    Float,
    Double,
    String,
    Token,
    Asset,
    Dictionary,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Type {
    name: &'static str,
    /// Its number in usdc.
    pub code: u8,
    pub scalar: Scalar,
    /// Scalars an item.
    pub width: usize,
    pub is_array: bool,
}

/// Each code in usdc, what its items are made of, and the names that it goes by.
const TUPLES: [(u8, Scalar, usize, &str); 17] = [
    (5, Scalar::Long, 1, "int64"),
    (7, Scalar::Half, 1, "half"),
    (16, Scalar::Double, 4, "quatd"),
    (17, Scalar::Float, 4, "quatf"),
    (18, Scalar::Half, 4, "quath"),
    (19, Scalar::Double, 2, "double2 texCoord2d"),
    (20, Scalar::Float, 2, "float2 texCoord2f"),
    (21, Scalar::Half, 2, "half2 texCoord2h"),
    (22, Scalar::Int, 2, "int2"),
    (23, Scalar::Double, 3, "double3 point3d normal3d vector3d color3d texCoord3d"),
    (24, Scalar::Float, 3, "float3 point3f normal3f vector3f color3f texCoord3f"),
    (25, Scalar::Half, 3, "half3 point3h normal3h vector3h color3h texCoord3h"),
    (26, Scalar::Int, 3, "int3"),
    (27, Scalar::Double, 4, "double4 color4d"),
    (28, Scalar::Float, 4, "float4 color4f"),
    (29, Scalar::Half, 4, "half4 color4h"),
    (30, Scalar::Int, 4, "int4"),
];

impl Type {
    pub const BOOL: Self = Self::new("bool", 1, Scalar::Bool, 1);
    pub const INT: Self = Self::new("int", 3, Scalar::Int, 1);
    pub const FLOAT: Self = Self::new("float", 8, Scalar::Float, 1);
    pub const FLOAT2: Self = Self::new("float2", 20, Scalar::Float, 2);
    pub const FLOAT3: Self = Self::new("float3", 24, Scalar::Float, 3);
    pub const FLOAT4: Self = Self::new("float4", 28, Scalar::Float, 4);
    pub const DOUBLE: Self = Self::new("double", 9, Scalar::Double, 1);
    pub const DOUBLE2: Self = Self::new("double2", 19, Scalar::Double, 2);
    pub const DOUBLE3: Self = Self::new("double3", 23, Scalar::Double, 3);
    pub const DOUBLE4: Self = Self::new("double4", 27, Scalar::Double, 4);
    pub const HALF3: Self = Self::new("half3", 25, Scalar::Half, 3);
    /// Its data is X, Y, Z, W.
    pub const QUATERNION: Self = Self::new("quatf", 17, Scalar::Float, 4);
    pub const MATRIX: Self = Self::new("matrix4d", 15, Scalar::Double, 16);
    pub const STRING: Self = Self::new("string", rep::STRING, Scalar::String, 1);
    pub const TOKEN: Self = Self::new("token", rep::TOKEN, Scalar::Token, 1);
    pub const ASSET: Self = Self::new("asset", rep::ASSET, Scalar::Asset, 1);
    pub const POINT: Self = Self { name: "point3f", ..Self::FLOAT3 };
    pub const NORMAL: Self = Self { name: "normal3f", ..Self::FLOAT3 };
    pub const VECTOR: Self = Self { name: "vector3f", ..Self::FLOAT3 };
    pub const RGB: Self = Self { name: "color3f", ..Self::FLOAT3 };
    pub const RGBA: Self = Self { name: "color4f", ..Self::FLOAT4 };
    pub const UV: Self = Self { name: "texCoord2f", ..Self::FLOAT2 };
    pub const DICTIONARY: Self = Self::new("dictionary", rep::DICTIONARY, Scalar::Dictionary, 1);

    /// The type that a file calls `name`, if it is one that can be written.
    pub fn named(name: &str) -> Option<Self> {
        let (item, is_array) = name.strip_suffix("[]").map_or((name, false), |item| (item, true));
        let plain =
            [Self::BOOL, Self::INT, Self::FLOAT, Self::DOUBLE, Self::MATRIX, Self::STRING, Self::TOKEN, Self::ASSET];
        let tuples = TUPLES.into_iter().flat_map(|(code, scalar, width, names)| {
            names.split(' ').map(move |name| Self::new(name, code, scalar, width))
        });
        let kind = plain.into_iter().chain(tuples).find(|kind| kind.name == item)?;
        // usdc packs a value of less than 4 bytes in a way of its own.
        (is_array || kind.scalar != Scalar::Half || kind.width > 2).then_some(Self { is_array, ..kind })
    }

    /// The name of one item.
    pub fn name(self) -> &'static str {
        self.name
    }

    const fn new(name: &'static str, code: u8, scalar: Scalar, width: usize) -> Self {
        Self { name, code, scalar, width, is_array: false }
    }

    pub const fn array(self) -> Self {
        Self { is_array: true, ..self }
    }

    /// A value of this type, from all its numbers in a row.
    pub fn numbers(self, numbers: impl IntoIterator<Item = impl Into<f64>>) -> Value {
        let numbers = numbers.into_iter().map(Into::into);
        let data = match self.scalar {
            Scalar::Float if self.is_array => Data::Singles(numbers.map(|number| number as f32).collect()),
            _ if self == Self::INT.array() => Data::Integers(numbers.map(|number| number as i32).collect()),
            _ => Data::Numbers(numbers.collect()),
        };
        Value { kind: self, data }
    }

    /// A zero would end a text early in usdc, so it is replaced.
    pub fn texts(self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
        let texts = texts.into_iter().map(|text| text.as_ref().replace('\0', "\u{fffd}"));
        Value { kind: self, data: Data::Texts(texts.collect()) }
    }

    pub fn matrices(self, matrices: impl IntoIterator<Item = DAffine3>) -> Value {
        self.numbers(matrices.into_iter().flat_map(|matrix| DMat4::from(matrix).to_cols_array()))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name, if self.is_array { "[]" } else { "" })
    }
}

/// Numbers are rounded to their type when they are encoded.
#[derive(Debug, Clone, PartialEq)]
pub enum Data {
    Numbers(Vec<f64>),
    /// Arrays can be huge, so those of the two usual types are held as they will be written.
    Singles(Vec<f32>),
    Integers(Vec<i32>),
    Texts(Vec<String>),
    Dictionary(Vec<(String, Value)>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Value {
    pub kind: Type,
    pub data: Data,
}

impl Value {
    pub fn token(text: &str) -> Self {
        Type::TOKEN.texts([text])
    }

    pub fn integers(integers: impl IntoIterator<Item = u32>) -> Self {
        Type::INT.array().numbers(integers)
    }
}
