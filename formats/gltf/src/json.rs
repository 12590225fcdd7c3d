//! JSON objects, taken apart field by field. What is not taken is the element's remainder.

use rigline_scene::{Error, Properties, Result};
use serde_json::Value;

pub type Object = serde_json::Map<String, Value>;

/// An object of the document, which knows its place so that errors can name it.
#[derive(Debug, Clone)]
pub struct Element {
    kind: &'static str,
    index: Option<usize>,
    pub fields: Object,
}

impl Element {
    pub fn root(fields: Object) -> Self {
        Self { kind: "the document", index: None, fields }
    }

    /// Its place in its list.
    pub fn index(&self) -> usize {
        self.index.unwrap_or(0)
    }

    /// `fault` ends a sentence that starts with this element.
    pub fn error(&self, fault: impl std::fmt::Display) -> Error {
        let index = self.index.map(|index| format!(" {index}")).unwrap_or_default();
        Error::invalid(format!("{}{index} {fault}", self.kind))
    }

    /// Removes a field. Some exporters write `null` for one that they lack.
    pub fn take<T: FromJson>(&mut self, key: &str) -> Result<Option<T>> {
        let value = self.fields.shift_remove(key).filter(|value| !value.is_null());
        value.map(|value| T::from_json(value).ok_or_else(|| self.error(format!("has an invalid `{key}`")))).transpose()
    }

    pub fn need<T: FromJson>(&mut self, key: &str) -> Result<T> {
        self.take(key)?.ok_or_else(|| self.error(format!("lacks `{key}`")))
    }

    pub fn take_or_default<T: FromJson + Default>(&mut self, key: &str) -> Result<T> {
        Ok(self.take(key)?.unwrap_or_default())
    }

    /// An object that belongs to this element.
    pub fn part(&self, fields: Object) -> Self {
        Self { fields, ..*self }
    }

    pub fn take_part(&mut self, key: &str) -> Result<Option<Self>> {
        Ok(self.take(key)?.map(|fields| self.part(fields)))
    }

    pub fn need_part(&mut self, key: &str) -> Result<Self> {
        let fields = self.need(key)?;
        Ok(self.part(fields))
    }

    pub fn take_parts(&mut self, key: &str) -> Result<Vec<Self>> {
        Ok(self.take_or_default::<Vec<Object>>(key)?.into_iter().map(|fields| self.part(fields)).collect())
    }

    /// One of the document's lists, whose elements are each called a `kind`.
    pub fn take_list(&mut self, key: &str, kind: &'static str) -> Result<Vec<Self>> {
        let list = self.take_or_default::<Vec<Object>>(key)?.into_iter().enumerate();
        Ok(list.map(|(index, fields)| Self { kind, index: Some(index), fields }).collect())
    }

    pub fn take_extension(&mut self, name: &str) -> Option<Self> {
        take_nested(&mut self.fields, "extensions", name).and_then(Object::from_json).map(|fields| self.part(fields))
    }

    pub fn take_name(&mut self) -> String {
        match self.fields.shift_remove("name") {
            Some(Value::String(name)) => name,
            Some(Value::Number(number)) => number.to_string(),
            _ => String::new(),
        }
    }

    /// `extras` of any other type than an object stay in the remainder.
    pub fn take_properties(&mut self) -> Properties {
        let is_filled = self.fields.get("extras").and_then(Value::as_object).is_some_and(|extras| !extras.is_empty());
        is_filled.then(|| self.fields.shift_remove("extras").and_then(Object::from_json)).flatten().unwrap_or_default()
    }
}

/// Removes `object[outer][inner]`, and `outer` too if that empties it.
pub fn take_nested(object: &mut Object, outer: &str, inner: &str) -> Option<Value> {
    let holder = object.get_mut(outer)?.as_object_mut()?;
    let value = holder.shift_remove(inner)?;
    if holder.is_empty() {
        object.shift_remove(outer);
    }
    Some(value)
}

pub fn extension<'a>(object: &'a Object, name: &str) -> Option<&'a Value> {
    object.get("extensions")?.get(name)
}

/// Calls `visit` on `object` and on every object within it, outside `extras`. The parser limits the depth.
pub fn walk(object: &mut Object, visit: &mut impl FnMut(&mut Object)) {
    fn descend(value: &mut Value, visit: &mut impl FnMut(&mut Object)) {
        match value {
            Value::Object(object) => walk(object, visit),
            Value::Array(items) => items.iter_mut().for_each(|item| descend(item, visit)),
            _ => {}
        }
    }
    visit(object);
    object.iter_mut().filter(|(key, _)| *key != "extras").for_each(|(_, value)| descend(value, visit));
}

pub trait FromJson: Sized {
    fn from_json(value: Value) -> Option<Self>;
}

impl FromJson for usize {
    /// The format allows `2.0` for 2.
    fn from_json(value: Value) -> Option<Self> {
        value.as_f64().filter(|number| number.fract() == 0.0 && (0.0..9e15).contains(number)).map(|n| n as usize)
    }
}

impl FromJson for f64 {
    fn from_json(value: Value) -> Option<Self> {
        value.as_f64()
    }
}

impl FromJson for bool {
    fn from_json(value: Value) -> Option<Self> {
        value.as_bool()
    }
}

impl FromJson for String {
    fn from_json(value: Value) -> Option<Self> {
        if let Value::String(text) = value { Some(text) } else { None }
    }
}

impl FromJson for Object {
    fn from_json(value: Value) -> Option<Self> {
        if let Value::Object(object) = value { Some(object) } else { None }
    }
}

impl<T: FromJson> FromJson for Vec<T> {
    fn from_json(value: Value) -> Option<Self> {
        if let Value::Array(items) = value { items.into_iter().map(T::from_json).collect() } else { None }
    }
}

impl<const N: usize> FromJson for [f64; N] {
    fn from_json(value: Value) -> Option<Self> {
        Vec::from_json(value)?.try_into().ok()
    }
}

/// A number or list that stays where it is.
pub fn peek<T: FromJson>(value: Option<&Value>) -> Option<T> {
    T::from_json(value?.clone())
}
