//! An object's `Properties70`: FBX's own properties, and the user's.

use std::borrow::Cow;

use glam::DVec3;
use rigline_scene::{Notes, Properties};
use serde_json::Value as Json;
use ufbx::PropType;

use super::record::{Record, Value};
use crate::{conventions::JSON_PROPERTIES, kept::Property};

/// Names that change what an object is or where it stands. A user's property must not take one.
const RESERVED: &str = "Lcl Translation|Lcl Rotation|Lcl Scaling|RotationOffset|RotationPivot|ScalingOffset|\
    ScalingPivot|PreRotation|PostRotation|RotationOrder|RotationActive|RotationSpaceForLimitOnly|InheritType|\
    GeometricTranslation|GeometricRotation|GeometricScaling|Visibility|Show|DefaultAttributeIndex|LookAtProperty|\
    LocalStart|LocalStop|ReferenceStart|ReferenceStop|Diffuse|DiffuseColor|DiffuseFactor|Emissive|EmissiveColor|\
    EmissiveFactor|AmbientColor|SpecularColor|SpecularFactor|Shininess|ShininessExponent|ReflectionFactor|\
    TransparentColor|TransparencyFactor|Opacity|NormalMap|FieldOfView|FocalLength|FilmWidth|FilmHeight|NearPlane|\
    FarPlane";

/// How the names of lengths start.
const LENGTHS: &str = "TranslationMin|TranslationMax|Thresholds|MinDistance|MaxDistance|DecayStart|NearAttenuation|\
    FarAttenuation|FocusDistance|Position|InterestPosition|Size|NearPlane|FarPlane|OrthoZoom";

/// ufbx does not tell an enum from an integer, and other readers want the right one. Their names end so.
const ENUMS: [&str; 8] = ["Type", "Mode", "Format", "Fit", "Shape", "Source", "Method", "Order"];

#[derive(Default)]
pub struct Props(Vec<Record>);

impl From<Props> for Record {
    fn from(props: Props) -> Self {
        Record::new("Properties70").children(props.0)
    }
}

impl Props {
    /// `kind` is the property's type, its label and its flags: `A` if it can be animated, `U` if it is the user's.
    pub fn add<V: Into<Value>>(mut self, name: &str, kind: [&str; 3], values: impl IntoIterator<Item = V>) -> Self {
        let head = kind.into_iter().fold(Record::new("P").value(name), Record::value);
        self.0.push(values.into_iter().fold(head, Record::value));
        self
    }

    pub fn int(self, name: &str, value: i32) -> Self {
        self.add(name, ["int", "Integer", ""], [value])
    }

    pub fn choice(self, name: &str, value: i32) -> Self {
        self.add(name, ["enum", "", ""], [value])
    }

    pub fn flag(self, name: &str, value: bool) -> Self {
        self.add(name, ["bool", "", ""], [i32::from(value)])
    }

    pub fn double(self, name: &str, value: f64) -> Self {
        self.add(name, ["double", "Number", ""], [value])
    }

    /// A number that can be animated.
    pub fn number(self, name: &str, value: f64) -> Self {
        self.add(name, ["Number", "", "A"], [value])
    }

    pub fn vector(self, name: &str, value: DVec3) -> Self {
        self.add(name, ["Vector3D", "Vector", ""], value.to_array())
    }

    pub fn colour(self, name: &str, value: DVec3) -> Self {
        self.add(name, ["Color", "", "A"], value.to_array())
    }

    pub fn time(self, name: &str, ticks: i64) -> Self {
        self.add(name, ["KTime", "Time", ""], [ticks])
    }

    pub fn text(self, name: &str, value: &str) -> Self {
        self.add(name, ["KString", "", ""], [value])
    }

    /// Adds the properties that an object had in its file. `rescale` takes their lengths to the new file's unit.
    pub fn kept(mut self, properties: &[Property], rescale: f64) -> Self {
        let is_on = |name| properties.iter().any(|property| property.name == name && property.numbers == [1.0]);
        let are_percentages = is_on("ThresholdsUsedAsPercentage");
        for property in properties {
            let Property { name, numbers, text, .. } = property;
            let is_whole = matches!(property.kind, PropType::Boolean | PropType::Integer);
            // A distance that names its unit keeps that.
            let is_length = LENGTHS.split('|').any(|start| name.starts_with(start))
                && text.is_none()
                && !(are_percentages && name.starts_with("Thresholds"));
            let value = |&number: &f64| match is_whole {
                true => Value::from(number as i64 as i32),
                false => Value::from(if is_length { number * rescale } else { number }),
            };
            self =
                self.add(name, kept_kind(property), numbers.iter().map(value).chain(text.as_deref().map(Value::from)));
        }
        self
    }

    /// The first number of a property.
    pub fn find(&self, name: &str) -> Option<f64> {
        self.0.iter().find_map(|record| match record.values() {
            [Value::Text(own), _, _, _, Value::Double(number), ..] if own == name => Some(*number),
            [Value::Text(own), _, _, _, Value::Int(number), ..] if own == name => Some(f64::from(*number)),
            _ => None,
        })
    }

    /// Values that FBX has no type for are written as JSON text, and listed so that they are read back as values.
    pub fn users(mut self, properties: &Properties, notes: &mut Notes) -> Self {
        let mut as_json = Vec::new();
        for (wanted, value) in properties {
            let name = user_name(wanted);
            if name != *wanted {
                notes.add("a custom property with no name, or with one that FBX uses, gains `_custom`", wanted);
            }
            let whole = value.as_i64().and_then(|number| i32::try_from(number).ok());
            self = match (value, whole, numbers(value)) {
                (Json::Bool(value), ..) => self.add(&name, ["Bool", "", "A+U"], [i32::from(*value)]),
                (Json::String(text), ..) => self.add(&name, ["KString", "", "U"], [text.as_str()]),
                (_, Some(whole), _) => self.add(&name, ["Integer", "", "A+U"], [whole]),
                (Json::Number(number), ..) if number.is_f64() => {
                    self.add(&name, ["Number", "", "A+U"], number.as_f64())
                }
                (.., Some(numbers)) if numbers.len() == 3 => self.add(&name, ["Vector", "", "A+U"], numbers),
                (.., Some(numbers)) if numbers.len() == 4 => self.add(&name, ["ColorAndAlpha", "", "A+U"], numbers),
                _ => {
                    as_json.push(name.to_string());
                    self.add(&name, ["KString", "", "U"], [value.to_string()])
                }
            };
        }
        if as_json.is_empty() { self } else { self.text(JSON_PROPERTIES, &Json::from(as_json).to_string()) }
    }
}

/// The type, label and flags that exporters give such a property.
fn kept_kind(Property { name, kind, is_animatable, numbers, .. }: &Property) -> [&str; 3] {
    let is_enum = name.starts_with("DisplayLevels") || ENUMS.iter().any(|end| name.ends_with(end));
    match (kind, numbers.len(), is_animatable) {
        (PropType::Compound, ..) => ["Compound", "", ""],
        (_, 0, _) => ["KString", "", ""],
        (PropType::Boolean, ..) => ["bool", "", ""],
        (PropType::Integer, ..) if name == "Visibility Inheritance" => [name, "", ""],
        (PropType::Integer, ..) if is_enum => ["enum", "", ""],
        (PropType::Integer, ..) => ["int", "Integer", ""],
        (PropType::Distance, ..) => ["Distance", "", ""],
        (_, 1, _) if name.starts_with("FieldOfView") => [name, "", "A"],
        (_, 1, true) => ["Number", "", "A"],
        (_, 1, false) => ["double", "Number", ""],
        (_, 2, _) => ["Vector2D", "Vector2", ""],
        (_, 4, _) => ["ColorAndAlpha", "", "A"],
        (PropType::Color, _, true) => ["Color", "", "A"],
        (PropType::Color, _, false) => ["ColorRGB", "Color", ""],
        (.., true) => ["Vector", "", "A"],
        (.., false) => ["Vector3D", "Vector", ""],
    }
}

/// The name that a user's property has in the file.
pub fn user_name(name: &str) -> Cow<'_, str> {
    let is_taken = name.is_empty() || name == JSON_PROPERTIES || RESERVED.split('|').any(|taken| taken == name);
    if is_taken { format!("{name}_custom").into() } else { name.into() }
}

/// The numbers of a property that FBX can animate: one, or a vector's.
pub fn animatable(value: &Json) -> Option<Vec<f64>> {
    match value {
        Json::Bool(value) => Some(vec![f64::from(*value)]),
        Json::Number(number) => number.as_f64().filter(|n| number.is_f64() || n.abs() < 2e9).map(|n| vec![n]),
        _ => numbers(value).filter(|numbers| matches!(numbers.len(), 3 | 4)),
    }
}

fn numbers(value: &Json) -> Option<Vec<f64>> {
    value.as_array()?.iter().map(Json::as_f64).collect()
}
