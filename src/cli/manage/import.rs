//! `modes import`.

use std::{
    fs::File,
    io::{self, IsTerminal, Read, Write},
    path::Path,
};

use super::{Done, ImportFlags, Place, show::rights};
use crate::cli::{flags::unreadable, tell_diagnostics};
use crate::config::{Layer, MAX_FILE_BYTES, SourceFile};
use crate::input::read_within;
use crate::manage::{Import, Plan};
use crate::text::Plain;

fn read(path: &Path) -> io::Result<SourceFile> {
    let input: Box<dyn Read> =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let bytes = read_within(input, MAX_FILE_BYTES)?;
    Ok(SourceFile { layer: Layer::Project, name: path.to_string_lossy().into(), bytes })
}

fn confirm() -> Done {
    if !io::stdin().is_terminal() {
        return Err("nothing is changed; add --force to replace what exists".into());
    }
    if is_confirmed()? { Ok(()) } else { Err("nothing is changed".into()) }
}

/// Asks whether to go ahead. The end of input is a no.
pub(in crate::cli) fn is_confirmed() -> io::Result<bool> {
    write!(io::stderr(), "Go ahead? [y/N] ")?;
    let mut answer = String::new();
    if io::stdin().read_line(&mut answer)? == 0 {
        writeln!(io::stderr())?;
    }
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

impl Place {
    pub(super) fn import(&self, flags: &ImportFlags, out: &mut impl Write) -> Done {
        let file = read(&flags.file).map_err(|cause| unreadable(&flags.file, &cause))?;
        let import = Import::read(&file, flags.level.level())?;
        tell_diagnostics(&import.warnings);
        let change = self.change(|store| {
            let Plan { change, replaced, rights } = import.plan(store)?;
            write!(out, "{rights}")?;
            replaced.iter().try_for_each(|old| writeln!(out, "This {}", Plain(old)))?;
            out.flush()?;
            if !replaced.is_empty() && !flags.force {
                confirm()?;
            }
            Ok(change)
        })?;
        for mode in &import.modes {
            writeln!(
                out,
                "Imported {} into {}: {}",
                mode.slug,
                self.shown(&change.path),
                rights(mode)
            )?;
        }
        Ok(())
    }
}
