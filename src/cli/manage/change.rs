//! `modes add`, `set`, `remove` and `migrate`.

use std::io::Write;

use super::{Done, FieldFlags, MigrateFlags, Place, show::rights};
use crate::analysis::lint_patterns;
use crate::cli::{tell, tell_diagnostics};
use crate::config::{Group, Modes};
use crate::manage::{Change, Level};
use crate::text::Plain;

/// Says what now answers to `slug`, which may be another layer's mode.
fn write_outcome(slug: &str, after: &Modes, out: &mut impl Write) -> Done {
    let Some(mode) = after.get(slug) else { return Ok(()) };
    Ok(writeln!(out, "The {} mode {} now has: {}", mode.source, Plain(slug), rights(mode))?)
}

impl Place {
    fn report(&self, verb: &str, slug: &str, change: &Change, out: &mut impl Write) -> Done {
        tell_diagnostics(&change.after.diagnostics);
        lint_patterns(change.after.get(slug).as_slice())
            .iter()
            .for_each(|finding| tell(format_args!("{finding}\n")));
        writeln!(out, "{verb} {}.", self.shown(&change.path))?;
        if let Some(warning) = change.ends_sharing(slug) {
            writeln!(out, "{}", Plain(&warning))?;
        }
        write_outcome(slug, &change.after, out)
    }

    pub(super) fn add(&self, slug: &str, flags: FieldFlags, out: &mut impl Write) -> Done {
        if flags.role_definition.is_none() {
            return Err("a new mode needs --role".into());
        }
        let level = flags.level.level();
        let mut fields = flags.fields();
        fields.groups.get_or_insert_with(|| vec![Group::Read]);
        let change = self.change(|store| Ok(store.add(level, slug, &fields)?))?;
        self.report("Added to", slug, &change, out)
    }

    pub(super) fn set(&self, slug: &str, flags: FieldFlags, out: &mut impl Write) -> Done {
        let level = flags.level.level();
        let fields = flags.fields();
        if fields.texts.is_empty() && !fields.changes_groups() {
            return Err("name a field to change; see --help".into());
        }
        let change = self.change(|store| Ok(store.set(level, slug, &fields)?))?;
        self.report("Changed in", slug, &change, out)
    }

    pub(super) fn remove(&self, slug: &str, level: Level, out: &mut impl Write) -> Done {
        let change = self.change(|store| Ok(store.remove(level, slug)?))?;
        self.report(
            if change.path.exists() { "Removed from" } else { "Deleted" },
            slug,
            &change,
            out,
        )
    }

    pub(super) fn migrate(&self, flags: &MigrateFlags, out: &mut impl Write) -> Done {
        let store = self.store()?;
        let mut count = 0;
        let levels =
            [(!flags.global).then_some(Level::Project), (!flags.project).then_some(Level::Global)];
        for level in levels.into_iter().flatten() {
            for done in store.migrate(level)? {
                let yaml = self.shown(&done.yaml);
                let original = self.shown(&done.original);
                writeln!(out, "Wrote {yaml} as YAML. The original is {original}.")?;
                count += 1;
            }
        }
        if count == 0 {
            writeln!(out, "No modes file in use is JSON.")?;
        }
        Ok(())
    }
}
