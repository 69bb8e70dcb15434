//! The arguments that may hold what goes into a file, as opposed to its name.

use super::arguments::Arguments;
use super::model::Role;
use super::{sed, table};
use crate::shell::{MAX_NESTING, value::is_known};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Text,
    /// A sed script that touches no file by itself.
    Sed,
    /// A sed script that cannot be followed.
    UnclearSed,
    Bash,
}

/// Each such argument of a command, or the part of it that follows an option's name.
pub fn contents<'a>(words: &[&'a str]) -> Vec<(Content, &'a str)> {
    let mut found = Vec::new();
    let (mut prefix, mut words) = (String::new(), words.to_vec());
    for _ in 0..MAX_NESTING {
        let Some((first, rest)) = words.split_first() else { break };
        let name = std::mem::take(&mut prefix) + &table::usual_name(first);
        if matches!(&*name, "echo" | "printf" | "eval") {
            let texts = rest.iter().skip_while(|word| word.starts_with('-') && word.len() < 4);
            found.extend(
                texts
                    .skip(usize::from(rest.first() == Some(&"-v")))
                    .map(|text| (Content::Text, *text)),
            );
            break;
        }
        let arguments = Arguments::parse(table::find(&name).unwrap_or(table::ORDINARY), rest);
        let mut values = arguments.values.clone();
        let mut inner = Vec::new();
        for (index, operand) in arguments.operands.iter().enumerate() {
            match arguments.role(index) {
                Role::Command if operand.contains('=') => {}
                role @ (Role::Command | Role::Launch | Role::Sub) => {
                    prefix = if role == Role::Sub { format!("{name} ") } else { prefix };
                    inner.extend(arguments.operands.iter().skip(index));
                    break;
                }
                Role::Shell if index > 0 => break,
                role => values.push((role, operand)),
            }
        }
        let script = sed::joined(&values).unwrap_or_default();
        found.extend(
            values
                .into_iter()
                .filter_map(|(role, value)| Some((kind(role, value, &script)?, value))),
        );
        words = inner;
    }
    found
}

fn kind(role: Role, value: &str, sed_script: &str) -> Option<Content> {
    match role {
        Role::Code | Role::Patch => Some(Content::Text),
        Role::Data if super::files::data_file(value).is_none() => Some(Content::Text),
        Role::Sed => match sed::files(sed_script) {
            Some(files) => files.is_empty().then_some(Content::Sed),
            // An expansion may be all that is in the way, as in `"${n}p"`.
            None => is_known(sed_script).then_some(Content::UnclearSed),
        },
        Role::Shell | Role::Snippet => Some(Content::Bash),
        _ => None,
    }
}
