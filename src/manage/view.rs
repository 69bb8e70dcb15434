//! A mode as it is shown to people and runtimes.

use std::fmt;

use serde::Serialize;

use super::ManageError;
use crate::call::Tool;
use crate::config::{BUILTIN, Grant, Group, Located, Mode, Position, Source};
use crate::decision::Verdict;
use crate::policy::Policy;
use crate::text::{Plain, nearest};

pub(super) fn unknown_mode<'a>(slug: &str, known: impl Iterator<Item = &'a str>) -> ManageError {
    ManageError::UnknownMode {
        slug: slug.into(),
        nearest: nearest(slug, known).unwrap_or_default().into(),
    }
}

/// A mode, even if it is disabled.
pub fn find<'a>(policy: &'a Policy, slug: &str) -> Result<&'a Mode, ManageError> {
    let known = policy.modes().iter().map(|rights| rights.mode.slug.as_str());
    policy.mode(slug).map(|rights| &rights.mode).ok_or_else(|| unknown_mode(slug, known))
}

pub fn working<'a>(policy: &'a Policy, slug: &str) -> Result<&'a Mode, ManageError> {
    let mode = find(policy, slug)?;
    mode.error
        .clone()
        .map_or(Ok(mode), |cause| Err(ManageError::Disabled { slug: slug.into(), cause }))
}

#[derive(Serialize)]
pub struct ModeView<'a> {
    pub slug: &'a str,
    pub name: &'a str,
    pub source: Source,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<&'a str>,
    pub description: Option<&'a str>,
    pub when_to_use: Option<&'a str>,
    pub groups: Vec<GrantView<'a>>,
    /// Those that the mode and its bounds all let through, at least with some arguments.
    pub tools: Vec<&'a str>,
    pub defined_at: String,
    pub overrides: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role_definition: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub custom_instructions: Option<&'a str>,
}

impl<'a> ModeView<'a> {
    /// Every mode, without the long texts.
    pub fn all(
        policy: &'a Policy,
        runtime: &str,
    ) -> Result<impl Iterator<Item = Self>, ManageError> {
        let tools = tools_of(policy, runtime)?;
        Ok(policy.modes().iter().map(move |rights| Self::brief(policy, &rights.mode, &tools)))
    }

    pub fn one(policy: &'a Policy, slug: &str, runtime: &str) -> Result<Self, ManageError> {
        let mode = find(policy, slug)?;
        Ok(Self {
            role_definition: Some(&mode.role_definition),
            custom_instructions: mode.custom_instructions.as_deref(),
            ..Self::brief(policy, mode, &tools_of(policy, runtime)?)
        })
    }

    fn brief(policy: &'a Policy, mode: &'a Mode, tools: &[(&'a str, &Tool)]) -> Self {
        let bounds = policy.bounds(&mode.slug).ok().filter(|_| mode.error.is_none());
        let may_use = |(_, tool): &&(&str, &Tool)| {
            bounds.as_ref().is_some_and(|bounds| {
                has_use_for(mode, tool) && bounds.iter().all(|bound| has_use_for(&bound.mode, tool))
            })
        };
        let place =
            |at: &Position| if &*at.file == BUILTIN { at.file.to_string() } else { at.to_string() };
        Self {
            slug: &mode.slug,
            name: &mode.name,
            source: mode.source,
            error: mode.error.as_deref(),
            description: mode.description.as_deref(),
            when_to_use: mode.when_to_use.as_deref(),
            groups: mode.grants.iter().map(GrantView::of).collect(),
            tools: tools.iter().filter(may_use).map(|(name, _)| *name).collect(),
            defined_at: place(&mode.at),
            overrides: mode.overrides.iter().map(place).collect(),
            role_definition: None,
            custom_instructions: None,
        }
    }
}

fn tools_of<'a>(
    policy: &'a Policy,
    runtime: &str,
) -> Result<Vec<(&'a str, &'a Tool)>, ManageError> {
    let found = policy
        .catalogue()
        .runtime(runtime)
        .ok_or_else(|| ManageError::UnknownRuntime(runtime.into()))?;
    let mut tools: Vec<_> = found.tools().collect();
    tools.sort_unstable_by_key(|(name, _)| *name);
    Ok(tools)
}

fn has_use_for(mode: &Mode, tool: &Tool) -> bool {
    let is_shut =
        |grant: &Grant| grant.allow.as_ref().is_some_and(Vec::is_empty) && grant.ask.is_empty();
    let has = |group| mode.grant(group).map_or(group == Group::Modes, |grant| !is_shut(grant));
    tool.group.is_none_or(has) || tool.reads_through_shell() && has(Group::Read)
}

/// Displays as `edit (\.md$; deny: a, b)`.
#[derive(Serialize)]
pub struct GrantView<'a> {
    pub group: Group,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_regex: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ask: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub deny: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unclear: Option<Verdict>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub trust: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub products: Vec<&'a str>,
}

impl<'a> GrantView<'a> {
    pub fn of(grant: &'a Grant) -> Self {
        let values =
            |list: &'a [Located<String>]| list.iter().map(|entry| entry.value.as_str()).collect();
        Self {
            group: grant.group,
            file_regex: grant.file_regex.as_ref().map(|regex| regex.value.as_str()),
            description: grant.description.as_deref(),
            allow: grant.allow.as_deref().map(values),
            ask: values(&grant.ask),
            deny: values(&grant.deny),
            unclear: grant.unclear,
            trust: values(&grant.trust),
            products: values(&grant.products),
        }
    }
}

impl fmt::Display for GrantView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |name, entries: &[&str]| {
            (!entries.is_empty()).then(|| format!("{name}: {}", entries.join(", ")))
        };
        let limits = [
            self.file_regex.map(str::to_owned),
            self.allow
                .as_ref()
                .map(|entries| list("allow", entries).unwrap_or("allow: nothing".into())),
            list("ask", &self.ask),
            list("deny", &self.deny),
            self.unclear.map(|verdict| format!("unclear: {verdict}")),
            list("trust", &self.trust),
            list("products", &self.products),
        ];
        match limits.into_iter().flatten().collect::<Vec<_>>().join("; ").as_str() {
            "" => self.group.fmt(f),
            limits => write!(f, "{} ({})", self.group, Plain(limits)),
        }
    }
}
