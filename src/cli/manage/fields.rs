//! The flags of `modes add` and `modes set`.

use super::LevelFlag;
use crate::config::{Group, List};
use crate::manage::{Fields, Limit};

pub(super) const EXAMPLES: &str = r#"An entry is added to its list; GROUP: alone empties the list. An empty text removes its field.

Examples:
  modegate modes add docs --role "You write the manual." --groups read,edit --file-regex '\.md$'
  modegate modes set docs --groups read,edit,command --allow "command:npm run docs" --deny 'read:.env*'
  modegate modes set docs --trust 'npm run dev' --products site/ --unlist 'read:deny:.env*'
  modegate modes set docs --unlimit command"#;

#[derive(clap::Args)]
pub(in crate::cli) struct FieldFlags {
    /// The name shown to people [default for a new mode: the slug]
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    /// Who the agent is; a new mode needs it
    #[arg(long, value_name = "TEXT", visible_alias = "role", allow_hyphen_values = true)]
    pub role_definition: Option<String>,
    /// A one-line summary
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// When an orchestrator should choose this mode
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    when_to_use: Option<String>,
    /// What follows the role in the prompt
    #[arg(long, value_name = "TEXT", visible_alias = "instructions", allow_hyphen_values = true)]
    custom_instructions: Option<String>,
    /// Any of read,edit,browser,command,mcp, or '' for none; one that stays keeps its limits [default for a new mode: read]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = optional_group, alias = "group")]
    groups: Option<Vec<Option<Group>>>,
    /// The files that the mode may edit, as a JavaScript regex
    #[arg(long, value_name = "REGEX")]
    file_regex: Option<String>,
    /// What --file-regex is for, shown with a denial
    #[arg(long, value_name = "TEXT")]
    file_description: Option<String>,
    /// The files that the mode may read, as a JavaScript regex
    #[arg(long, value_name = "REGEX")]
    read_regex: Option<String>,
    /// An entry of a group's allow list; repeatable
    #[arg(long, value_name = "GROUP:ENTRY", value_parser = list_entry)]
    allow: Vec<(Group, String)>,
    /// An entry of a group's ask list; repeatable
    #[arg(long, value_name = "GROUP:ENTRY", value_parser = list_entry)]
    ask: Vec<(Group, String)>,
    /// An entry of a group's deny list; repeatable
    #[arg(long, value_name = "GROUP:ENTRY", value_parser = list_entry)]
    deny: Vec<(Group, String)>,
    /// The verdict on a command that cannot be seen through
    #[arg(long, value_name = "VERDICT", value_parser = ["allow", "ask", "deny"])]
    unclear: Option<String>,
    /// A command that runs unconfined and is never unclear; repeatable
    #[arg(long, value_name = "COMMAND")]
    trust: Vec<String>,
    /// A gitignore pattern for build products, which programs may change; repeatable
    #[arg(long, value_name = "PATTERN", alias = "product")]
    products: Vec<String>,
    /// Take an entry out of a list, as in 'command:deny:git push'; repeatable
    #[arg(long, value_name = "GROUP:LIST:ENTRY", value_parser = listed_entry)]
    unlist: Vec<Limit>,
    /// Drop all of a group's limits; repeatable
    #[arg(long, value_name = "GROUP", value_parser = group)]
    unlimit: Vec<Group>,
    #[command(flatten)]
    pub(super) level: LevelFlag,
}

fn group(name: &str) -> Result<Group, String> {
    Group::named(name.trim())
        .ok_or_else(|| format!("the groups are {}", Group::ALL.map(Group::name).join(", ")))
}

fn optional_group(name: &str) -> Result<Option<Group>, String> {
    (!name.trim().is_empty()).then(|| group(name)).transpose()
}

fn list_entry(text: &str) -> Result<(Group, String), String> {
    let (name, entry) =
        text.split_once(':').ok_or("write GROUP:ENTRY, such as 'command:git push'")?;
    Ok((group(name)?, entry.trim().into()))
}

fn listed_entry(text: &str) -> Result<Limit, String> {
    const FORM: &str = "write GROUP:LIST:ENTRY, such as 'command:deny:git push'";
    let (name, rest) = text.split_once(':').ok_or(FORM)?;
    let (list, entry) = rest.split_once(':').ok_or(FORM)?;
    let lists = List::ALL.map(List::name);
    let key = lists.into_iter().find(|known| *known == list.trim());
    let key = key.ok_or_else(|| format!("the lists are {}", lists.join(", ")))?;
    Ok(Limit { group: group(name)?, key, text: entry.trim().into() })
}

impl FieldFlags {
    pub(super) fn fields(self) -> Fields {
        let texts = [
            ("name", self.name),
            ("description", self.description),
            ("roleDefinition", self.role_definition),
            ("whenToUse", self.when_to_use),
            ("customInstructions", self.custom_instructions),
        ];
        let options = [
            (Group::Edit, "fileRegex", self.file_regex),
            (Group::Edit, "description", self.file_description),
            (Group::Read, "fileRegex", self.read_regex),
            (Group::Command, "unclear", self.unclear),
        ];
        let options = options
            .into_iter()
            .filter_map(|(group, key, text)| Some(Limit { group, key, text: text? }));
        let on_commands = |entries: Vec<String>| -> Vec<_> {
            entries.into_iter().map(|entry| (Group::Command, entry.trim().to_owned())).collect()
        };
        let lists = [
            ("allow", self.allow),
            ("ask", self.ask),
            ("deny", self.deny),
            ("trust", on_commands(self.trust)),
            ("products", on_commands(self.products)),
        ];
        let lists = lists.into_iter().flat_map(|(key, list)| {
            list.into_iter().map(move |(group, text)| Limit { group, key, text })
        });
        Fields {
            texts: texts.into_iter().filter_map(|(key, text)| Some((key, text?))).collect(),
            groups: self.groups.map(|groups| groups.into_iter().flatten().collect()),
            unlimited: self.unlimit,
            unlisted: self.unlist,
            limits: options.chain(lists).collect(),
            options: Vec::new(),
        }
    }
}
