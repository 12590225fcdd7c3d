//! What objects and their parts are called.

use crate::anatomy::words;

const NOUNS: &str = "chest crate coffer coffin locker cabinet cupboard wardrobe drawer door gate hatch trapdoor \
    drawbridge portcullis shutter window lid lever switch button valve windmill mill watermill turbine fan propeller \
    rotor wheel gear pulley winch turret cannon catapult trebuchet ballista crossbow radar camera lamp crane excavator \
    manipulator gripper machine engine pump piston press clock loom sawmill cart wagon car truck tank airplane \
    aeroplane helicopter airship plant tree bush flower grass seaweed kelp fern flag banner";

/// What a joint's name says of how it moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    Lid,
    Door,
    Lever,
    /// One of the fingers of a gripper.
    Claw,
    Slider,
    Axle,
    Swivel,
    Supple,
    Base,
}

/// The first that a name mentions holds, so that `sliding_door` slides and `door_frame` stays.
const HINTS: [(Hint, &str); 9] = [
    (Hint::Base, "base bottom frame stand tower chassis pedestal"),
    (Hint::Slider, "slider slide sliding drawer button piston plunger portcullis"),
    (Hint::Lever, "lever handle switch"),
    (Hint::Door, "door gate shutter drawbridge"),
    (Hint::Lid, "lid cover hatch trapdoor top"),
    (Hint::Claw, "finger claw pincer gripper jaw"),
    (
        Hint::Axle,
        "wheel gear rotor propeller propellor fan blade sail turbine axle winch spool pulley crank hub tire tyre",
    ),
    (Hint::Swivel, "turret turntable swivel yaw pan"),
    (Hint::Supple, "branch leaf stem stalk frond twig fabric cloth flag banner rope"),
];

impl Hint {
    pub fn of(name: &str) -> Option<Self> {
        HINTS.iter().find(|(_, listed)| is_called(name, listed)).map(|(hint, _)| *hint)
    }

    pub fn is_mechanical(self) -> bool {
        !matches!(self, Self::Base | Self::Supple)
    }
}

/// Whether a word, in lower case, names a kind of object.
pub fn is_object_noun(word: &str) -> bool {
    is_listed(word, NOUNS)
}

/// Whether any word of a name is one of the `listed`, which stand apart by spaces, or its plural.
pub fn is_called(name: &str, listed: &str) -> bool {
    words(name).iter().any(|word| is_listed(word, listed))
}

fn is_listed(word: &str, listed: &str) -> bool {
    listed.split_whitespace().any(|it| word == it || word.strip_suffix('s') == Some(it))
}
