//! A joint map as YAML that can be reviewed and edited.

use std::collections::{BTreeMap, HashMap};

use glam::{DQuat, EulerRot};
use rigline_base::{
    error::{Error, Result},
    yaml,
};
use serde::Deserialize;
use serde_saphyr::Spanned;

use super::map::{JointMap, Link};
use crate::anatomy::{Character, JointNames, Role};

const VERSION: u32 = 1;

const HEADER: &str = "\
# A joint map, for `rigline retarget --map`.
#
# Each line gives a role's joints in the source and in the target, from parent to child. The two chains may differ in
# length. A target joint with no source stays as it is on its parent. Lines with the role `other` pair any joints.
# Look over the lines marked DOUBTFUL.
#
# To add a rotation to a joint of the target, give its degrees about the body's left, up and forward axes:
#   offsets: { upperarm_l: [0, 0, 10] }
";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: u32,
    joints: Vec<Line>,
    #[serde(default)]
    offsets: BTreeMap<String, Spanned<[f64; 3]>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    role: Spanned<Role>,
    source: Vec<Spanned<String>>,
    target: Vec<Spanned<String>>,
}

impl JointMap {
    pub fn parse(text: &str, source: &Character, target: &Character) -> Result<Self> {
        let file: File = yaml::parse(text, VERSION)?;
        let names = [source, target].map(|character| JointNames::of(character.scene));
        let (mut map, mut role_lines, mut joint_lines) = (Self::default(), HashMap::new(), HashMap::new());
        for Line { role, source: from, target: to } in file.joints {
            let (line, role) = (role.referenced.line(), role.value);
            let refuse = |cause: String, remedy: &str| Err(Error::usage(format!("line {line}: {cause}"), remedy));
            if !role.is_part() && role != Role::Other {
                return refuse(format!("a map does not list `{role}` joints"), "remove the line, or use `other`");
            }
            if let Some(first) = role_lines.insert(role, line).filter(|_| role != Role::Other) {
                return refuse(format!("`{role}` is already on line {first}"), "join the two lines");
            }
            let link = Link {
                role,
                source: find_all(&from, source, &names[0], "the source")?,
                target: find_all(&to, target, &names[1], "the target")?,
                doubt: None,
            };
            for (&node, name) in link.target.iter().zip(&to) {
                if let Some(first) = joint_lines.insert(node, line) {
                    return refuse(format!("the target's `{}` is already on line {first}", name.value), "remove one");
                }
            }
            map.links.push(link);
        }
        for (joint, degrees) in file.offsets {
            let line = degrees.referenced.line();
            if !degrees.value.iter().all(|angle| angle.is_finite()) {
                return Err(Error::usage(
                    format!("line {line}: an angle is not a finite number"),
                    "give it in degrees",
                ));
            }
            let [x, y, z] = degrees.value.map(f64::to_radians);
            let node = find(&joint, line, target, &names[1], "the target")?;
            map.offsets.insert(node, DQuat::from_euler(EulerRot::XYZEx, x, y, z));
        }
        if map.joints(Role::Hips).iter().any(|joints| joints.len() != 1) {
            return Err(Error::usage("it does not pair the hips", "give the role `hips` one joint of each rig"));
        }
        Ok(map)
    }

    pub fn to_yaml(&self, source: &Character, target: &Character) -> String {
        let names = [source, target].map(|character| JointNames::of(character.scene));
        let list = |side: usize, nodes: &[usize]| {
            nodes.iter().map(|&node| quote(names[side].label(node))).collect::<Vec<_>>().join(", ")
        };
        let mut text = format!("{HEADER}version: {VERSION}\njoints:\n");
        for Link { role, source, target, doubt } in &self.links {
            let remark = doubt.map(|doubt| format!(" # DOUBTFUL: {doubt}")).unwrap_or_default();
            text += &format!(
                "  - {{ role: {role}, source: [{}], target: [{}] }}{remark}\n",
                list(0, source),
                list(1, target)
            );
        }
        for (side, (character, rig)) in [(source, "source"), (target, "target")].into_iter().enumerate() {
            let is_listed =
                |node: &usize| self.links.iter().any(|link| [&link.source, &link.target][side].contains(node));
            let others = character.joints.iter().filter(|joint| joint.role == Role::Other).map(|joint| joint.node);
            for (index, nodes) in others.filter(|node| !is_listed(node)).collect::<Vec<_>>().chunks(5).enumerate() {
                let title = if index == 0 { format!("# Left out of the {rig}:\n") } else { String::new() };
                text += &format!("{title}#   {}\n", list(side, nodes));
            }
        }
        text
    }
}

fn find_all(labels: &[Spanned<String>], character: &Character, names: &JointNames, rig: &str) -> Result<Vec<usize>> {
    labels.iter().map(|label| find(&label.value, label.referenced.line(), character, names, rig)).collect()
}

fn find(label: &str, line: u64, character: &Character, names: &JointNames, rig: &str) -> Result<usize> {
    let node = names.find(label, rig, line)?;
    if character.joints.iter().all(|joint| joint.node != node) {
        return Err(Error::usage(
            format!("line {line}: `{label}` is not in {rig}'s skeleton"),
            "name one of its joints",
        ));
    }
    Ok(node)
}

/// A name as YAML: bare if that is sure to read back as the same text.
fn quote(name: &str) -> String {
    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
    let keywords = ["null", "true", "false", "yes", "no", "on", "off", "y", "n", "nan", "inf", "infinity"];
    if is_word && !keywords.contains(&name.to_lowercase().as_str()) {
        return name.into();
    }
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{feff}') => format!("\\u{:04x}", u32::from(c)),
        _ => c.into(),
    };
    format!("\"{}\"", name.chars().map(escape).collect::<String>())
}
