//! Sorts a program's arguments into options' values and operands, as getopt would.

use super::model::{Does, Program, Role, Switch};
use crate::shell::value::UNKNOWN;

/// A program's arguments, each with its role.
pub struct Arguments<'a> {
    pub values: Vec<(Role, &'a str)>,
    pub operands: Vec<&'a str>,
    /// The first argument that the table does not account for.
    pub puzzling: Option<&'a str>,
    /// The operands that directly follow an unlisted option, and so may be its value.
    pub doubtful: Vec<usize>,
    /// How many values come before the first operand.
    pub leading_values: usize,
    roles: &'static [Role],
    switches: u64,
    program: &'static Program,
}

type Rest<'a, 'b> = std::iter::Copied<std::slice::Iter<'b, &'a str>>;

impl<'a> Arguments<'a> {
    pub fn parse(program: &'static Program, words: &[&'a str]) -> Self {
        let mut parsed = Self {
            values: Vec::new(),
            operands: Vec::new(),
            puzzling: None,
            doubtful: Vec::new(),
            leading_values: 0,
            roles: program.operands,
            switches: program
                .switches
                .iter()
                .fold(0, |switches, switch| switches | 1 << *switch as u8),
            program,
        };
        let mut rest = words.iter().copied();
        if let Some(first) =
            words.first().filter(|first| parsed.has(Switch::Bundled) && !first.starts_with('-'))
        {
            rest.next();
            for letter in first.split_inclusive(|_| true) {
                parsed.short(letter, first, &mut rest);
            }
        }
        let mut is_listed = true;
        while let Some(word) = rest.next() {
            if word == "--" {
                parsed.end_options(&mut rest);
            } else if word.len() > 1 && word.starts_with('-') {
                is_listed = parsed.option(word, &mut rest) || word.contains('=');
            } else {
                parsed.operand(word, !is_listed || word.starts_with('+'), &mut rest);
                is_listed = true;
            }
            if parsed.operands.is_empty() {
                parsed.leading_values = parsed.values.len();
            }
        }
        parsed
    }

    pub fn has(&self, switch: Switch) -> bool {
        self.switches & 1 << switch as u8 != 0
    }

    pub fn is_dry(&self) -> bool {
        self.has(Switch::Dry) && !self.has(Switch::Wet)
    }

    /// The role of the operand at `index`.
    pub fn role(&self, index: usize) -> Role {
        self.roles
            .get(index + usize::from(self.has(Switch::Scripted)))
            .or(self.roles.last())
            .copied()
            .unwrap_or(Role::Text)
    }

    /// The last value in this role.
    pub fn value(&self, role: Role) -> Option<&'a str> {
        self.values.iter().rfind(|(found, _)| *found == role).map(|(_, value)| *value)
    }

    fn operand(&mut self, word: &'a str, is_doubtful: bool, rest: &mut Rest<'a, '_>) {
        let role = self.role(self.operands.len());
        if word.starts_with(UNKNOWN) && !self.has(Switch::Whole) && self.has_potent_option() {
            self.puzzling.get_or_insert(word);
        }
        if is_doubtful {
            self.doubtful.push(self.operands.len());
        }
        self.operands.push(word);
        if matches!(
            role,
            Role::Command | Role::Launch | Role::Sub | Role::Script | Role::Shell | Role::Line
        ) {
            self.operands.extend(rest);
        }
    }

    /// Whether an argument that is not known could make the program write or run something.
    fn has_potent_option(&self) -> bool {
        let mut deeds = self.program.options.iter().flat_map(|(_, deeds)| *deeds);
        self.has(Switch::Strict)
            || deeds.any(|does| {
                matches!(
                    does,
                    Does::Takes(Role::Write | Role::Code) | Does::On(Switch::Opaque | Switch::Wet)
                )
            })
    }

    fn end_options(&mut self, rest: &mut Rest<'a, '_>) {
        match self.find(|spelling| spelling == "--").filter(|_| rest.len() > 0) {
            Some(deeds @ [Does::Takes(_), ..]) => {
                rest.for_each(|word| self.apply(deeds, Some(word), &mut [].iter().copied()))
            }
            Some(_) => {}
            None => self.operands.extend(rest),
        }
    }

    fn find(&self, matches: impl Fn(&str) -> bool) -> Option<&'static [Does]> {
        self.program
            .options
            .iter()
            .find(|(spellings, _)| spellings.split(' ').any(&matches))
            .map(|(_, deeds)| *deeds)
    }

    /// Reads an option, and tells whether it is listed.
    fn option(&mut self, word: &'a str, rest: &mut Rest<'a, '_>) -> bool {
        let (name, value) =
            word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        let is_long = name.starts_with("--");
        if !is_long && !self.has(Switch::Whole) {
            return self.short(word.get(1..).unwrap_or_default(), word, rest);
        }
        if name.starts_with("--no-dry") || name.starts_with("--no-check") {
            self.switch(Switch::Wet, true);
        }
        let abbreviated =
            || self.find(|spelling| !self.has(Switch::Whole) && spelling.starts_with(name));
        let Some(deeds) = self.find(|spelling| spelling == name).or_else(abbreviated) else {
            // Even where letters are not combined, a value may be attached to one.
            let takes_value = matches!(
                self.find(|spelling| !is_long && word.get(..2) == Some(spelling)),
                Some([Does::Takes(_)])
            );
            return if takes_value {
                self.short(word.get(1..).unwrap_or_default(), word, rest)
            } else {
                self.unlisted(word)
            };
        };
        // Such as `--check=false`.
        if value.is_some() && matches!(deeds, [Does::On(Switch::Dry)]) {
            return self.unlisted(word);
        }
        self.apply(deeds, value, rest);
        true
    }

    /// Reads letters such as the `rn` of `-rn`.
    fn short(&mut self, letters: &'a str, word: &'a str, rest: &mut Rest<'a, '_>) -> bool {
        let mut is_listed = true;
        let mut chars = letters.chars();
        while let Some(letter) = chars.next() {
            let is_spelled =
                |spelling: &str| spelling.len() == 2 && spelling.ends_with(letter) && letter != '-';
            let Some(deeds) = self.find(is_spelled) else {
                is_listed = self.unlisted(word);
                continue;
            };
            let takes_value = deeds
                .iter()
                .any(|does| matches!(does, Does::Takes(_) | Does::Joins(_) | Does::Starts(_)));
            self.apply(
                deeds,
                Some(chars.as_str()).filter(|value| takes_value && !value.is_empty()),
                rest,
            );
            if takes_value {
                return true;
            }
        }
        is_listed
    }

    fn unlisted(&mut self, word: &'a str) -> bool {
        let name = word.split('=').next().unwrap_or(word);
        if self.has(Switch::Strict) || (name.contains(UNKNOWN) && self.has_potent_option()) {
            self.puzzling.get_or_insert(word);
        }
        false
    }

    fn apply(&mut self, deeds: &[Does], attached: Option<&'a str>, rest: &mut Rest<'a, '_>) {
        let mut attached = attached;
        for does in deeds {
            match *does {
                Does::Takes(role) => self
                    .values
                    .extend(attached.take().or_else(|| rest.next()).map(|value| (role, value))),
                Does::Joins(role) => self.values.push((role, attached.take().unwrap_or_default())),
                Does::Starts(roles) => {
                    self.roles = roles;
                    self.operands = attached.take().into_iter().chain(&mut *rest).collect();
                }
                Does::Operands(roles) => self.roles = roles,
                Does::On(Switch::Unrestricts) if self.has(Switch::SkipsIgnored) => {
                    self.switch(Switch::SkipsIgnored, false)
                }
                Does::On(Switch::Unrestricts) => self.switch(Switch::SkipsDots, false),
                Does::On(switch) => self.switch(switch, true),
                Does::Off(switch) => self.switch(switch, false),
            }
        }
    }

    fn switch(&mut self, switch: Switch, is_on: bool) {
        self.switches = self.switches & !(1 << switch as u8) | u64::from(is_on) << switch as u8;
    }
}
