//! `modes list`, `show`, `prompt`, `export` and `model`.

use std::io::{self, IsTerminal, Write};

use unicode_width::UnicodeWidthStr;

use super::{Done, Place};
use crate::cli::{tell, tell_diagnostics};
use crate::config::Mode;
use crate::manage::{self, GrantView, ModeView, Rules, models};
use crate::policy::Policy;
use crate::text::Plain;

/// One long name should not push every row's rights off the screen.
const MAX_COLUMN_WIDTH: usize = 32;

#[derive(clap::Args)]
pub(in crate::cli) struct Format {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Whose tool names to give
    #[arg(long, default_value = "roo")]
    runtime: String,
}

pub(super) fn rights(mode: &Mode) -> String {
    match mode.grants.as_slice() {
        _ if mode.error.is_some() => "disabled".into(),
        [] => "no groups".into(),
        grants => grants
            .iter()
            .map(|grant| GrantView::of(grant).to_string())
            .collect::<Vec<_>>()
            .join(", "),
    }
}

fn write_table(rows: &[[String; 4]], out: &mut impl Write) -> io::Result<()> {
    let width = |column| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.width()).max()
    };
    let widths = [0, 1, 2].map(|column| width(column).unwrap_or_default().min(MAX_COLUMN_WIDTH));
    for [cells @ .., last] in rows {
        for (cell, width) in cells.iter().zip(widths) {
            write!(out, "{cell}{:padding$}", "", padding = width.saturating_sub(cell.width()) + 2)?;
        }
        writeln!(out, "{last}")?;
    }
    Ok(())
}

/// Long text as it is, except that on a terminal it must not steer the terminal.
fn write_text(text: &str, out: &mut impl Write) -> io::Result<()> {
    if !io::stdout().is_terminal() {
        return writeln!(out, "{text}");
    }
    text.lines().try_for_each(|line| writeln!(out, "{}", Plain(&line.replace('\t', "    "))))
}

impl Place {
    pub(super) fn list(&self, format: &Format, out: &mut impl Write) -> Done {
        let policy = self.policy()?;
        tell_diagnostics(policy.diagnostics());
        if format.json {
            let views: Vec<_> = ModeView::all(&policy, &format.runtime)?.collect();
            return Ok(writeln!(out, "{}", serde_json::to_string_pretty(&views)?)?);
        }
        let row = |mode: &Mode| {
            [
                Plain(&mode.slug).to_string(),
                Plain(&mode.name).to_string(),
                mode.source.to_string(),
                rights(mode),
            ]
        };
        let heading = ["MODE", "NAME", "SOURCE", "RIGHTS"].map(String::from);
        let rows: Vec<_> = [heading]
            .into_iter()
            .chain(policy.modes().iter().map(|rights| row(&rights.mode)))
            .collect();
        Ok(write_table(&rows, out)?)
    }

    pub(super) fn show(&self, slug: &str, format: &Format, out: &mut impl Write) -> Done {
        let policy = self.policy()?;
        let view = ModeView::one(&policy, slug, &format.runtime)?;
        if format.json {
            return Ok(writeln!(out, "{}", serde_json::to_string_pretty(&view)?)?);
        }
        let ceiling = match policy.bounds(slug) {
            Ok(bounds) => bounds.iter().map(|bound| rights(&bound.mode) + "\n").collect(),
            Err(_) => "grants nothing".to_owned(),
        };
        let fields: [(&str, &str); 12] = [
            ("Mode", view.slug),
            ("Name", view.name),
            ("Source", &format!("{} ({})", view.source, view.defined_at)),
            ("Overrides", &view.overrides.join(", ")),
            ("Error", view.error.unwrap_or_default()),
            ("Rights", &rights(manage::find(&policy, slug)?)),
            ("Ceiling", &ceiling),
            ("Tools", &view.tools.join(", ")),
            ("Description", view.description.unwrap_or_default()),
            ("When to use", view.when_to_use.unwrap_or_default()),
            ("Role", view.role_definition.unwrap_or_default()),
            ("Instructions", view.custom_instructions.unwrap_or_default()),
        ];
        for (mut label, text) in fields {
            for line in text.trim_end().lines() {
                writeln!(out, "{:14}{}", std::mem::take(&mut label), Plain(line))?;
            }
        }
        Ok(())
    }

    fn rules(&self, mode: &Mode, policy: &Policy) -> Done<Rules> {
        let rules = Rules::of(mode, self.workspace.root().path(), self.engine.options(), policy)?;
        rules.warnings.iter().for_each(|warning| tell(format_args!("warning: {warning}")));
        Ok(rules)
    }

    pub(super) fn prompt(&self, slug: &str, out: &mut impl Write) -> Done {
        let policy = self.policy()?;
        let mode = manage::working(&policy, slug)?;
        Ok(write_text(&self.rules(mode, &policy)?.prompt(mode), out)?)
    }

    pub(super) fn export(&self, slug: &str, out: &mut impl Write) -> Done {
        let policy = self.policy()?;
        let mode = manage::working(&policy, slug)?;
        let yaml = manage::export(&self.store()?, mode, &self.rules(mode, &policy)?)?;
        Ok(write_text(yaml.strip_suffix('\n').unwrap_or(&yaml), out)?)
    }

    pub(super) fn model(&self, slug: &str, model: Option<String>, out: &mut impl Write) -> Done {
        manage::find(&*self.policy()?, slug)?;
        let options = self.engine.options();
        match model {
            Some(model) => models::set(options, slug, &model)?,
            None => models::get(options, slug)?
                .iter()
                .try_for_each(|model| writeln!(out, "{}", Plain(model)))?,
        }
        Ok(())
    }
}
