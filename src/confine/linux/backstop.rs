//! The Landlock rules, which make a write fail if the supervisor did not carry it out.

use std::os::fd::AsFd;

use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset, RulesetAttr,
    RulesetCreated, RulesetCreatedAttr, RulesetError,
};

use crate::confine::Unavailable;
use crate::policy::confined::outside::PLAIN_DEVICES;

/// The first version that covers truncation.
const NEEDED: ABI = ABI::V3;

/// Rules that permit no write at all.
pub fn empty() -> Result<RulesetCreated, Unavailable> {
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    ruleset
        .handle_access(AccessFs::from_write(NEEDED))
        .and_then(Ruleset::create)
        .map_err(|_| Unavailable("it needs Linux 6.2 or later, with Landlock turned on".to_owned()))
}

/// Leaves the calling thread only the plain devices to write to, and sockets to make in `folders`.
pub fn restrict_program(folders: &[String]) -> Result<(), Unavailable> {
    let devices = PLAIN_DEVICES.iter().map(|device| (*device, AccessFs::WriteFile));
    let sockets = folders.iter().map(|folder| (folder.as_str(), AccessFs::MakeSock));
    let mut rules = empty()?;
    for (path, access) in devices.chain(sockets) {
        if let Ok(place) = PathFd::new(path) {
            rules = rules.add_rule(PathBeneath::new(place, access)).map_err(refused)?;
        }
    }
    rules.restrict_self().map(drop).map_err(refused)
}

/// Leaves the calling thread only sockets to make, under `folder`.
pub fn restrict_to_sockets(folder: impl AsFd) -> Result<(), Unavailable> {
    let rules = empty()?.add_rule(PathBeneath::new(folder, AccessFs::MakeSock));
    rules.and_then(RulesetCreated::restrict_self).map(drop).map_err(refused)
}

fn refused(cause: RulesetError) -> Unavailable {
    Unavailable(format!("Landlock refused the rules: {cause}"))
}
