//! The values of the options that direct a take. Each is spelt alike in a flag, a file and a sheet.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// In metres or seconds. More is a slip, and would overflow what is worked out from it.
const LARGEST: f64 = 1e6;
const MOST_POINTS: usize = 1000;

/// Points on the floor, as X and Z.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String", inline)]
pub struct FloorPath(pub Vec<[f64; 2]>);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String", inline)]
pub struct Place(pub [f64; 3]);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String", inline)]
pub struct Reach {
    /// A role, or else a joint's name.
    pub role: String,
    pub place: Place,
    pub when: When,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String", inline)]
pub struct KeyPose {
    pub file: String,
    /// Without it, the file's first clip, or its rest pose if it has none.
    pub clip: Option<String>,
    /// From 0. The last is -1.
    pub frame: i64,
    pub when: When,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum When {
    Seconds(f64),
    End,
}

fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.abs() <= LARGEST);
    text.split(',').map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// What stands before the last `@`, and the time after it.
fn timed(text: &str) -> Option<(&str, When)> {
    let (what, time) = text.rsplit_once('@')?;
    let seconds = || numbers(time.trim().trim_end_matches('s')).filter(|[seconds]| *seconds >= 0.0);
    let when = if time.trim().eq_ignore_ascii_case("end") { When::End } else { When::Seconds(seconds()?[0]) };
    Some((what.trim(), when))
}

impl FromStr for FloorPath {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let points: Option<Vec<_>> = text.split(';').filter(|point| !point.trim().is_empty()).map(numbers).collect();
        let path = points.filter(|points| (1..=MOST_POINTS).contains(&points.len())).map(Self);
        path.ok_or_else(|| format!("a path is 1 to {MOST_POINTS} points X,Z in metres, as in `0,2;1.5,4`"))
    }
}

impl FromStr for Place {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        numbers(text).map(Self).ok_or_else(|| "a place is X,Y,Z in metres, as in `1,1.6,3`".into())
    }
}

impl FromStr for Reach {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let reach = timed(text).and_then(|(what, when)| {
            let (role, place) = what.rsplit_once('=')?;
            Some(Self { role: role.trim().into(), place: place.parse().ok()?, when })
        });
        reach.ok_or_else(|| "a reach is ROLE=X,Y,Z@SECONDS, as in `right_hand=-0.3,1.2,0.5@1.5`".into())
    }
}

impl FromStr for KeyPose {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = "a pose is FILE[:CLIP[:FRAME]]@SECONDS, as in `hero.glb:Idle:0@0` or `hero.glb:Idle@end`";
        let (what, when) = timed(text).filter(|(what, _)| !what.is_empty()).ok_or(wrong)?;
        // A drive's letter has a colon after it, and a clip's name may have one in it.
        let end = what.match_indices(':').map(|(at, _)| at).find(|&at| at > 1).unwrap_or(what.len());
        let (file, rest) = (&what[..end], what.get(end + 1..).unwrap_or_default());
        let numbered = rest.rsplit_once(':').and_then(|(clip, frame)| Some((clip, frame.trim().parse().ok()?)));
        let (clip, frame) = numbered.unwrap_or((rest, 0));
        Ok(Self { file: file.into(), clip: (!clip.is_empty()).then(|| clip.into()), frame, when })
    }
}

impl fmt::Display for FloorPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(|[x, z]| format!("{x},{z}")).collect::<Vec<_>>().join(";"))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.0;
        write!(f, "{x},{y},{z}")
    }
}

impl fmt::Display for Reach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}@{}", self.role, self.place, self.when)
    }
}

impl fmt::Display for KeyPose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}@{}", self.file, self.clip.as_deref().unwrap_or_default(), self.frame, self.when)
    }
}

impl fmt::Display for When {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Seconds(seconds) => seconds.fmt(f),
            Self::End => f.write_str("end"),
        }
    }
}

macro_rules! stored_as_text {
    ($($value:ty),*) => {$(
        impl TryFrom<String> for $value {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }

        impl From<$value> for String {
            fn from(value: $value) -> Self {
                value.to_string()
            }
        }
    )*};
}

stored_as_text!(FloorPath, Place, Reach, KeyPose);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pose_is_read_whatever_colons_its_file_and_clip_have_and_is_stored_whole() {
        for (text, file, clip, frame) in [
            ("a.glb@0", "a.glb", None, 0),
            (r"C:\art\me@home.fbx:rig:Idle:-1 @ END", r"C:\art\me@home.fbx", Some("rig:Idle"), -1),
            ("a.glb:12@1.5s", "a.glb", Some("12"), 0),
            ("a.bvh::7@2", "a.bvh", None, 7),
        ] {
            let pose: KeyPose = text.parse().unwrap();
            assert_eq!((pose.file.as_str(), pose.clip.as_deref(), pose.frame), (file, clip, frame));
            assert_eq!(pose.to_string().parse(), Ok(pose));
        }
    }

    #[test]
    fn what_is_no_finite_place_or_time_is_refused() {
        assert_eq!(" 0, 2; -1.5,4;".parse(), Ok(FloorPath(vec![[0.0, 2.0], [-1.5, 4.0]])));
        assert!(["", "1", "1,2,3", "nan,0", "1e99,0"].iter().all(|text| text.parse::<FloorPath>().is_err()));
        assert!(["head=0,1,0", "head=0,1@1", "head=0,1,0@-1"].iter().all(|text| text.parse::<Reach>().is_err()));
    }
}
