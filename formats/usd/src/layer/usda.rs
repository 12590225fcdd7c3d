//! A layer as text.

use std::fmt::{self, Display, Write};

use half::f16;

use super::{Attribute, CLIP_SET, Data, Prim, Scalar, Type, Value};

/// About the most that a number takes, with its comma.
const BYTES_A_NUMBER: usize = 14;

/// Each value is freed once it is written.
pub fn encode(mut root: Prim) -> Vec<u8> {
    let mut text = Text { out: String::with_capacity(root.number_count() * BYTES_A_NUMBER), depth: 0 };
    // Writing to a string cannot fail.
    let _ = text.layer(&mut root);
    text.out.into_bytes()
}

struct Text {
    out: String,
    depth: usize,
}

impl Text {
    fn layer(&mut self, root: &mut Prim) -> fmt::Result {
        self.line("#usda 1.0\n(")?;
        self.indented(|text| text.metadata(&root.metadata, "customLayerData", &root.custom_data))?;
        self.line(")")?;
        self.body(root)
    }

    fn line(&mut self, line: impl Display) -> fmt::Result {
        writeln!(self.out, "{:indent$}{line}", "", indent = self.depth * 4)
    }

    fn indented(&mut self, content: impl FnOnce(&mut Self) -> fmt::Result) -> fmt::Result {
        self.depth += 1;
        content(self)?;
        self.depth -= 1;
        Ok(())
    }

    fn braces(&mut self, head: impl Display, content: impl FnOnce(&mut Self) -> fmt::Result) -> fmt::Result {
        self.line(format_args!("{head}{{"))?;
        self.indented(content)?;
        self.line("}")
    }

    fn metadata(&mut self, fields: &[(&str, Value)], key: &str, custom: &[(String, Value)]) -> fmt::Result {
        for (name, value) in fields {
            match (*name, &value.data) {
                ("comment", text) => self.line(show(value.kind, text)),
                ("documentation", _) => self.field("doc", value),
                ("hidden", flag) => self.line(format_args!("hidden = {}", *flag != Data::Numbers(vec![0.0]))),
                _ => self.field(name, value),
            }?;
        }
        if custom.is_empty() { Ok(()) } else { self.dictionary(key, custom) }
    }

    fn field(&mut self, head: &str, value: &Value) -> fmt::Result {
        match &value.data {
            Data::Dictionary(entries) => self.dictionary(head, entries),
            data => self.line(format_args!("{head} = {}", show(value.kind, data))),
        }
    }

    fn dictionary(&mut self, head: &str, entries: &[(String, Value)]) -> fmt::Result {
        self.braces(format_args!("{head} = "), |text| {
            entries.iter().try_for_each(|(key, value)| text.field(&format!("{} {}", value.kind, quote(key)), value))
        })
    }

    fn prim(&mut self, prim: &mut Prim) -> fmt::Result {
        let head = prim.type_name.as_ref().map_or("over".to_owned(), |type_name| format!("def {type_name}"));
        let is_bare = prim.metadata.len() + prim.custom_data.len() + prim.schemas.len() + prim.variants.len() == 0;
        self.out.write_char('\n')?;
        self.line(format_args!("{head} {}{}", quote(&prim.name), if is_bare { "" } else { " (" }))?;
        if !is_bare {
            self.indented(|text| text.prim_metadata(prim))?;
            self.line(")")?;
        }
        self.braces("", |text| text.body(prim))
    }

    fn prim_metadata(&mut self, prim: &Prim) -> fmt::Result {
        if !prim.schemas.is_empty() {
            self.line(format_args!("prepend apiSchemas = [{}]", list(prim.schemas.iter().map(|name| quote(name)))))?;
        }
        self.metadata(&prim.metadata, "customData", &prim.custom_data)?;
        let Some(selected) = prim.variants.first() else { return Ok(()) };
        self.braces("variants = ", |text| text.line(format_args!("string {CLIP_SET} = {}", quote(&selected.name))))?;
        self.line(format_args!("prepend variantSets = {}", quote(CLIP_SET)))
    }

    fn body(&mut self, prim: &mut Prim) -> fmt::Result {
        prim.attributes.drain(..).try_for_each(|attribute| self.attribute(attribute))?;
        for (name, targets) in &prim.relationships {
            match &targets[..] {
                [only] => self.line(format_args!("rel {name} = <{only}>"))?,
                _ => self.line(format_args!("rel {name} = [<{}>]", targets.join(">, <")))?,
            }
        }
        prim.children.iter_mut().try_for_each(|child| self.prim(child))?;
        if prim.variants.is_empty() {
            return Ok(());
        }
        self.braces(format_args!("variantSet {} = ", quote(CLIP_SET)), |text| {
            let variant = |one: &mut Prim| text.braces(format!("{} ", quote(&one.name)), |text| text.body(one));
            prim.variants.iter_mut().try_for_each(variant)
        })
    }

    fn attribute(&mut self, attribute: Attribute) -> fmt::Result {
        let Attribute { name, kind, default, samples, connection, metadata, .. } = attribute;
        let head = format!("{}{kind} {name}", if attribute.is_uniform { "uniform " } else { "" });
        if attribute.is_custom
            || default.is_some()
            || !metadata.is_empty()
            || samples.is_empty() && connection.is_none()
        {
            let value = fmt::from_fn(|f| default.iter().try_for_each(|data| write!(f, " = {}", show(kind, data))));
            let custom = if attribute.is_custom { "custom " } else { "" };
            self.line(format_args!("{custom}{head}{value}{}", if metadata.is_empty() { "" } else { " (" }))?;
        }
        if !metadata.is_empty() {
            self.indented(|text| text.metadata(&metadata, "", &[]))?;
            self.line(")")?;
        }
        connection.iter().try_for_each(|source| self.line(format_args!("{head}.connect = <{source}>")))?;
        if samples.is_empty() {
            return Ok(());
        }
        self.braces(format_args!("{head}.timeSamples = "), |text| {
            let sample = |(code, data): (f64, Data)| {
                text.line(format_args!("{}: {},", number(Scalar::Double, code), show(kind, &data)))
            };
            samples.into_iter().try_for_each(sample)
        })
    }
}

fn show(kind: Type, data: &Data) -> impl Display {
    let text = move |text| {
        fmt::from_fn(move |f| if kind.scalar == Scalar::Asset { write!(f, "@{text}@") } else { quote(text).fmt(f) })
    };
    fmt::from_fn(move |f| {
        let (open, close) = if kind.is_array { ("[", "]") } else { ("", "") };
        match data {
            Data::Texts(texts) => write!(f, "{open}{}{close}", list(texts.iter().map(String::as_str).map(text))),
            Data::Singles(all) => {
                let all: Vec<f64> = all.iter().map(|&number| number.into()).collect();
                write!(f, "{open}{}{close}", list(all.chunks(kind.width).map(|n| item(kind, n))))
            }
            Data::Integers(all) => write!(f, "{open}{}{close}", list(all.iter())),
            Data::Numbers(all) => write!(f, "{open}{}{close}", list(all.chunks(kind.width).map(|n| item(kind, n)))),
            Data::Dictionary(_) => f.write_str("{}"),
        }
    })
}

fn item(kind: Type, numbers: &[f64]) -> impl Display {
    fn tuple(scalar: Scalar, numbers: &[f64]) -> impl Display {
        fmt::from_fn(move |f| write!(f, "({})", list(numbers.iter().map(|&value| number(scalar, value)))))
    }
    fmt::from_fn(move |f| match *numbers {
        [only] => number(kind.scalar, only).fmt(f),
        [x, y, z, w] if kind.name().starts_with("quat") => tuple(kind.scalar, &[w, x, y, z]).fmt(f),
        _ if kind.code == Type::MATRIX.code => {
            write!(f, "({})", list(numbers.chunks(4).map(|row| tuple(kind.scalar, row))))
        }
        _ => tuple(kind.scalar, numbers).fmt(f),
    })
}

/// The shortest text that gives the same number of its type.
fn number(scalar: Scalar, value: f64) -> impl Display {
    let value = if scalar == Scalar::Half { f16::from_f64(value).to_f64() } else { value };
    fmt::from_fn(move |f| match scalar {
        _ if value.is_nan() => f.write_str("nan"),
        _ if value.fract() == 0.0 && value.abs() < 1e15 => write!(f, "{}", value as i64),
        Scalar::Double => write!(f, "{value:?}"),
        _ => write!(f, "{:?}", value as f32),
    })
}

fn list(items: impl Iterator<Item = impl Display> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        items.clone().enumerate().try_for_each(|(index, item)| write!(f, "{}{item}", if index > 0 { ", " } else { "" }))
    })
}

fn quote(text: &str) -> impl Display {
    // Single quotes keep JSON readable.
    let fence = if text.contains('"') { '\'' } else { '"' };
    fmt::from_fn(move |f| {
        f.write_char(fence)?;
        text.chars().try_for_each(|c| match c {
            _ if c == fence || c == '\\' => write!(f, "\\{c}"),
            _ if c.is_ascii_control() => write!(f, "\\{:03o}", c as u8),
            _ => f.write_char(c),
        })?;
        f.write_char(fence)
    })
}
