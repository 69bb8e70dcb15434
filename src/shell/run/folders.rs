//! `cd`, `pushd` and `popd`.

use std::rc::Rc;

use super::Shell;
use super::output::NEW_FOLDER;
use super::world::{Outcome, World, unknown};
use crate::shell::value::{UNKNOWN, is_nearly_known, join};

impl Shell<'_> {
    pub(super) fn change_folder(
        &mut self,
        name: &str,
        arguments: &[&str],
        world: Rc<World>,
    ) -> Outcome {
        let here = self.absolute(&world.folder);
        let mut stack = world
            .variables
            .get("DIRSTACK")
            .filter(|_| !world.blind)
            .cloned()
            .unwrap_or_else(unknown)
            .to_vec();
        let target = match (name, arguments) {
            ("cd", []) => self.scalar("HOME", &world),
            ("cd", ["-"]) => self.scalar("OLDPWD", &world),
            ("popd", []) => stack.pop().unwrap_or_else(|| UNKNOWN.to_string()),
            ("cd", ["--" | "-L" | "-P", folder]) | ("cd" | "pushd", [folder])
                if !folder.starts_with(['-', '+']) =>
            {
                (*folder).to_owned()
            }
            _ => {
                stack.clear();
                UNKNOWN.to_string()
            }
        };
        let target = join(&world.folder, &target);
        let (folders, is_there) = match is_nearly_known(&target) {
            true => self.host.enter(&target),
            false => (vec![UNKNOWN.to_string()], false),
        };
        stack.extend((name == "pushd").then(|| here.clone()));
        let mut outcome = Outcome::default();
        for folder in folders {
            let mut moved = World { folder, ..World::clone(&world) };
            moved.variables.remove("PWD");
            moved.set("OLDPWD", Rc::new([here.clone()]));
            if name != "cd" {
                moved.set("DIRSTACK", stack.as_slice().into());
            }
            outcome.succeeded.add(&Rc::new(moved).into());
        }
        if !(is_there
            || world.has_made(&target, self.upsets)
            || (target.ends_with(NEW_FOLDER) && self.upsets == 0))
        {
            outcome.failed = world.into();
        }
        outcome
    }
}
