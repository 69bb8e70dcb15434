//! What the repository says about a path. Nothing is read until a program needs more than its mode.

use std::{
    cell::{OnceCell, RefCell},
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
    rc::Rc,
};

use crate::path::under;
use crate::policy::confined::{EntryKind, holds};
use crate::repository::{Checkout, EntryType, Products, Standing};

pub struct Repository {
    root: PathBuf,
    home: Option<PathBuf>,
    checkout: OnceCell<Option<Checkout>>,
    /// For the workspace and each of its worktrees. One that cannot be read has no products.
    products: RefCell<HashMap<String, Option<Rc<Products>>>>,
    /// Files that git has checked out, which the index of the command's start may not list.
    pub checked_out: RefCell<HashSet<String>>,
    /// The folders that `git worktree add` has made.
    pub new_worktrees: RefCell<Vec<String>>,
    other_worktrees: RefCell<Vec<String>>,
}

/// A path in the workspace or one of its worktrees.
#[derive(Clone, Copy)]
pub struct Inside<'a> {
    root: &'a str,
    /// From `root`, byte for byte.
    path: &'a Path,
}

impl<'a> Inside<'a> {
    /// `text` is `real` as text, and `relative` is its end.
    pub fn new(real: &'a Path, text: &'a str, relative: &str) -> Option<Self> {
        let root = text.strip_suffix(relative)?;
        let root = root.strip_suffix('/').filter(|root| !root.is_empty()).unwrap_or(root);
        Some(Self { root, path: real.strip_prefix(root).ok()? })
    }
}

impl Repository {
    pub fn new(root: &str, home: Option<&str>) -> Self {
        Self {
            root: root.into(),
            home: home.map(PathBuf::from),
            checkout: OnceCell::new(),
            products: RefCell::default(),
            checked_out: RefCell::default(),
            new_worktrees: RefCell::default(),
            other_worktrees: RefCell::default(),
        }
    }

    pub fn checkout(&self) -> Option<&Checkout> {
        self.checkout.get_or_init(|| Checkout::containing(&self.root).ok().flatten()).as_ref()
    }

    /// The path within git's own folder, if it is there.
    pub fn store_path<'p>(&self, path: &'p str) -> Option<&'p str> {
        let checkout = self.checkout()?;
        [&checkout.common_dir, &checkout.git_dir]
            .into_iter()
            .find_map(|it| under(it.to_str()?, path))
    }

    /// The path from the top of the checkout around the workspace. A home folder that is a checkout
    /// does not count, since its files run later.
    pub fn in_work_tree<'p>(&self, path: &'p str) -> Option<&'p str> {
        let top = &self.checkout()?.root;
        let is_home = self.home.as_ref().is_some_and(|home| home.starts_with(top));
        under(top.to_str().filter(|_| !is_home)?, path)
    }

    /// Whether a path is in a linked worktree other than the one that holds the workspace.
    pub fn is_in_other_worktree(&self, path: &str) -> bool {
        let Some(own) = self.checkout() else { return false };
        // Git removes the worktree's `.git` along the way, after which it is no longer listed.
        let mut known = self.other_worktrees.borrow_mut();
        if !known.iter().any(|root| holds(root, path)) {
            let others = own.family().unwrap_or_default().into_iter();
            let others =
                others.filter(|other| other.is_linked() && !self.root.starts_with(&other.root));
            *known =
                others.filter_map(|other| other.root.into_os_string().into_string().ok()).collect();
        }
        known.iter().any(|root| holds(root, path))
    }

    pub fn is_branch(&self, name: &str) -> bool {
        let Some(checkout) = self.checkout().filter(|_| !name.contains("..")) else { return false };
        let reference = format!("refs/heads/{name}");
        let is_packed = |packed: String| packed.contains(&format!(" {reference}\n"));
        checkout.common_dir.join(&reference).is_file()
            || fs::read_to_string(checkout.common_dir.join("packed-refs")).is_ok_and(is_packed)
    }

    /// Takes the index and the ignore rules as they are now, before the program can change them.
    pub fn pin(&self) {
        self.products(&self.root.to_string_lossy());
    }

    /// The same for the rules of the folder that `place` is in.
    pub fn pin_rules_at(&self, place: Inside<'_>) {
        if let Some((products, folder)) = self.products(place.root).zip(place.path.parent()) {
            products.pin_rules(folder).ok();
        }
    }

    pub fn standing(&self, place: Inside<'_>, kind: EntryKind) -> Option<Standing> {
        let kind = if kind == EntryKind::Folder { EntryType::Folder } else { EntryType::File };
        self.products(place.root)?.standing(place.path, kind).ok()
    }

    pub fn note_created(&self, place: Inside<'_>) {
        if let Some(products) = self.products(place.root) {
            products.note_created(place.path);
        }
    }

    fn products(&self, root: &str) -> Option<Rc<Products>> {
        let mut all = self.products.borrow_mut();
        if let Some(known) = all.get(root) {
            return known.clone();
        }
        let products = Products::new(Path::new(root), self.home.as_deref()).map(Rc::new);
        all.entry(root.to_owned()).or_insert(products.ok()).clone()
    }
}
