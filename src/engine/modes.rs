//! What a program that embeds the gate can ask about modes.

use std::sync::Arc;

use super::Engine;
use crate::manage::{self, GrantView, Rules};
use crate::policy::Policy;
use crate::workspace::Workspace;

/// Why a workspace or a mode cannot be used. Its text names the cause.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<dyn std::error::Error + Send + Sync>);

impl Error {
    pub(super) fn new(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self(cause.into())
    }
}

/// A role that an agent can have.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mode {
    /// What a [`Call`](crate::Call) names it by.
    pub slug: String,
    pub name: String,
    pub description: Option<String>,
    pub when_to_use: Option<String>,
    /// Each group with its limits, for a person to read, such as `edit (\.md$)`.
    pub groups: Vec<String>,
    /// Why the mode is disabled, if it is.
    pub error: Option<String>,
}

impl Engine {
    /// Every mode of a workspace, disabled ones too. The empty name stands for the first workspace.
    pub fn modes(&self, workspace: &str) -> Result<Vec<Mode>, Error> {
        let (_, policy) = self.policy(workspace)?;
        let modes = policy.modes().iter().map(|rights| &rights.mode).map(|mode| Mode {
            slug: mode.slug.clone(),
            name: mode.name.clone(),
            description: mode.description.clone(),
            when_to_use: mode.when_to_use.clone(),
            groups: mode.grants.iter().map(|grant| GrantView::of(grant).to_string()).collect(),
            error: mode.error.clone(),
        });
        Ok(modes.collect())
    }

    /// The system prompt of a mode: its role, its instructions and its rules files.
    pub fn prompt(&self, workspace: &str, slug: &str) -> Result<String, Error> {
        let (workspace, policy) = self.policy(workspace)?;
        let mode = manage::working(&policy, slug).map_err(Error::new)?;
        let rules = Rules::of(mode, workspace.root().path(), self.options(), &policy);
        Ok(rules.map_err(Error::new)?.prompt(mode))
    }

    fn policy(&self, workspace: &str) -> Result<(Arc<Workspace>, Arc<Policy>), Error> {
        let workspace = self.workspace(workspace).map_err(Error::new)?;
        let policy = workspace.snapshot().usable(workspace.root()).cloned();
        Ok((workspace, policy.map_err(|finding| Error::new(finding.message))?))
    }
}
