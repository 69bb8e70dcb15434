//! Telling the host of effects, and of what keeps one from being known.

use super::{Listed, Shell};
use crate::call::Access;
use crate::shell::programs::is_approval;
use crate::shell::text::{Gap, Text};
use crate::shell::{Effect, Invocation, Reach, TransferKind, Unclear};
use crate::text::Quoted;

/// About the bytes that it takes to keep and judge one.
const EFFECT_COST: usize = 256;

impl Shell<'_> {
    pub fn emit(&mut self, effect: Effect) {
        let moves =
            matches!(&effect, Effect::Transfer(transfer) if transfer.kind == TransferKind::Move);
        if moves || matches!(effect, Effect::File(Access::Remove, _) | Effect::Fill(_)) {
            self.removals += 1;
        }
        self.spend(EFFECT_COST);
        self.host.effect(effect);
    }

    /// Reports a program or builtin, with the effects that `follow` finds as its own.
    pub fn invoke<T>(&mut self, invocation: Invocation, follow: impl FnOnce(&mut Self) -> T) -> T {
        self.emit(Effect::Run(invocation));
        let result = follow(self);
        self.emit(Effect::Exit);
        result
    }

    /// Reports something that cannot be seen through. `text` is what is plain in it.
    pub fn report(&mut self, reach: Reach, why: String, text: String) {
        let words = text.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
        if matches!(reach, Reach::Code | Reach::Anything) && is_approval(words) {
            self.emit(Effect::Approve);
        }
        if self.spend(512 + why.len() + 8 * text.len()) {
            self.emit(Effect::Unclear(Unclear { why, reach, text, advice: "" }));
        }
    }

    /// Reports that `subject` cannot be seen through, since it `does` something.
    pub fn unclear(&mut self, reach: Reach, subject: &str, does: &str) {
        self.report(reach, format!("{} {does}", Quoted(subject)), String::new());
    }

    /// The path as known text. In the temporary folder, one number is as good as another.
    pub fn settle(&mut self, path: &Text) -> Option<String> {
        path.example().filter(|example| path.is_known() || self.host.is_temporary(example))
    }

    /// Reports an effect on a path, or else what is known of the path.
    pub fn touch(&mut self, folder: &Text, path: &Text, effect: impl Fn(String) -> Effect) {
        let whole = folder.join(path);
        if path == "" || !self.may_look_up(whole.outline()) {
            return;
        }
        if let Some(whole) = self.settle(&whole) {
            return self.emit(effect(whole));
        }
        let reach = match effect(String::new()) {
            Effect::Execute(_) | Effect::Load(_) => Reach::Anything,
            effect if effect.leaves_files() => Reach::Reads,
            _ => Reach::Edits,
        };
        let why = if path.filled("").is_empty() {
            "it uses a path that is only known once the command runs".to_owned()
        } else {
            format!(
                "{} is a path that is only known once the command runs",
                Quoted(whole.outline())
            )
        };
        // A final `*` also matches nothing, as in `"$DIR"/.env*`.
        let mut text = path.filled(" ").trim_end_matches('*').to_owned();
        let mut roots = Vec::new();
        if path.has(Gap::Found) {
            for Listed { search, .. } in &self.found {
                roots.push(
                    Text::from(&*search.folder).join(&search.path.as_str().into()).to_string(),
                );
                let names = search.filter.globs.iter().filter(|glob| !glob.starts_with('!'));
                text.extend(names.flat_map(|name| [" ", name]));
            }
        } else if let Some((root, _)) = whole.known_start().rsplit_once('/') {
            roots.push(format!("{root}/"));
        }
        if path.has(Gap::Any) {
            text.push_str(&self.echoed);
        }
        self.report(reach, why, text);
        for root in roots {
            match reach {
                Reach::Edits => self.emit(Effect::Fill(root)),
                Reach::Reads
                    if !path.starts_with(Gap::Any) && !path.starts_with(Gap::Inherited) =>
                {
                    self.emit(Effect::File(Access::List, root))
                }
                Reach::Reads | Reach::Code | Reach::Anything => {}
            }
        }
    }

    pub fn file(&mut self, folder: &Text, access: Access, path: &Text) {
        if access == Access::Read && self.is_sourcing {
            return self.touch(folder, path, Effect::Consult);
        }
        self.touch(folder, path, |path| Effect::File(access, path));
    }

    /// Whether the path is known, and something may be there.
    pub fn exists(&mut self, folder: &Text, path: &Text) -> bool {
        folder
            .join(path)
            .known()
            .is_some_and(|path| self.may_look_up(path) && self.host.exists(path))
    }
}
