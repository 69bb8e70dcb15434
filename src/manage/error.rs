//! Why modes could not be shown or changed.

use std::{
    io,
    path::{Path, PathBuf},
};

use crate::config::{Group, edit::EditError, yaml};
use crate::policy::PolicyError;
use crate::text::{Plain, PlainPath, Quoted};

#[derive(Debug, thiserror::Error)]
pub enum ManageError {
    #[error(transparent)]
    Policy(#[from] PolicyError),
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error(transparent)]
    Yaml(#[from] yaml::Error),
    #[error("{}: {cause}", PlainPath(path))]
    Io { path: PathBuf, cause: io::Error },
    #[error("there is no mode {}; did you mean {}?", Quoted(slug), Quoted(nearest))]
    UnknownMode { slug: String, nearest: String },
    #[error("there is no runtime {}", Quoted(.0))]
    UnknownRuntime(String),
    #[error("the mode {} is disabled: {cause}", Quoted(slug))]
    Disabled { slug: String, cause: String },
    #[error("nothing is changed, because the mode {} would be disabled: {cause}", Quoted(slug))]
    WouldBeDisabled { slug: String, cause: String },
    #[error("the mode {} is already in {}; change it with `modes set`", Quoted(slug), Plain(file))]
    Exists { slug: String, file: String },
    #[error("the mode {} is {}", Quoted(.0), .1)]
    Elsewhere(String, &'static str),
    #[error("the mode lacks the group `{0}`, so it cannot be limited; add it with --groups")]
    GroupNotGranted(Group),
    #[error("the `{list}` list of `{group}` has no entry {}", Quoted(entry))]
    NotListed { entry: String, list: &'static str, group: Group },
    #[error("{} holds no modes", Plain(.0))]
    NothingToImport(String),
    #[error("`rulesFiles` of the mode {} is not a list of `relativePath` and `content` texts", Quoted(.0))]
    MalformedRules(String),
    #[error("the rules file {} {}", Quoted(.0), .1)]
    BadRulesPath(String, &'static str),
    #[error("the rules are larger than the limit of 16 MiB")]
    RulesTooLarge,
    #[error("a model's name is one line of at most 256 bytes")]
    BadModel,
    #[error("the home folder is unknown; set HOME")]
    NoHome,
    #[error("another program keeps changing the modes file")]
    Overtaken,
}

impl ManageError {
    pub(super) fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }
}
