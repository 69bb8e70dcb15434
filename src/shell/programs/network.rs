//! The programs that fetch and send files.

use super::{Content, Role, Run};
use crate::call::Access;
use crate::shell::text::{Gap, Text, outlines};
use crate::shell::{Effect, Reach};

const URL_SYNTAX: [char; 5] = ['%', '{', '[', '?', '#'];

impl Run<'_, '_> {
    /// Follows data that may name a file: `@file`, `name=@file;type=x`, `name=<file` or `name@file`.
    fn data(&mut self, data: &Text) {
        let text = data.outline();
        let start = text.trim_start_matches(|c: char| c.is_alphanumeric() || "_-[]".contains(c));
        match ["@", "=@", "=<"].iter().find_map(|sign| start.strip_prefix(sign)) {
            Some(file) => {
                let file =
                    data.after(text.len() - file.len()).split(&[';']).next().unwrap_or_default();
                self.argument(Role::Read, &file.replace("\"", &Text::default()));
            }
            None => self.note(Content::Text, data),
        }
    }

    fn file_url(&mut self, url: &Text, access: Access) {
        let text = url.outline();
        if !text.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:")) {
            return;
        }
        if text.get(5..8) == Some("///") && !text.contains(URL_SYNTAX) {
            self.file(access, &url.after("file://".len()));
        } else {
            self.unclear(Reach::Code, "has a file URL that is not understood");
        }
    }
}

/// The name under which a URL is saved, if it is plain.
fn saved_name(url: &Text) -> Option<Text> {
    let text = url.outline();
    let (_, name) = text.split_once("://").map_or(text, |(_, rest)| rest).rsplit_once('/')?;
    (!name.is_empty() && !name.contains(URL_SYNTAX)).then(|| url.after(text.len() - name.len()))
}

pub fn curl(run: &mut Run<'_, '_>) {
    const DATA: &str = "-dFH --data --data-binary --data-ascii --data-urlencode --json --form --header \
        --url-query --variable";
    run.values(DATA).iter().for_each(|data| run.data(data));
    run.values("-u --user --data-raw --form-string")
        .iter()
        .for_each(|text| run.note(Content::Text, text));
    for format in run.values("-w --write-out") {
        if format.outline().starts_with('@') || format.outline().contains("%output{") {
            run.unclear(Reach::Code, "has a format that may come from a file, or write to one");
        }
    }
    let access = if run.has("-T --upload-file") { Access::Write } else { Access::Read };
    let saves = run.has("-O --remote-name --remote-name-all");
    for url in run.arguments.operands.clone().into_iter().chain(run.values("--url")) {
        run.file_url(&url, access);
        match saved_name(&url) {
            _ if !saves => {}
            Some(name) => run.file(Access::Write, &name),
            None => run.touch(&".".into(), Effect::Fill),
        }
    }
}

pub fn wget(run: &mut Run<'_, '_>) {
    run.values("--header --post-data --body-data")
        .iter()
        .for_each(|text| run.note(Content::Text, text));
    if run.has("-O --output-document --spider") {
        return;
    }
    let folder = run.value("-P --directory-prefix").unwrap_or(".".into());
    for name in run.arguments.operands.clone().iter().filter_map(saved_name) {
        run.file(Access::Write, &folder.join(&name));
    }
    // It numbers the new file if the name is taken.
    run.touch(&folder, Effect::Fill);
}

/// It only looks with the method GET, which is the default until there is a field to send.
pub fn github_api(run: &mut Run<'_, '_>) {
    let words = outlines(run.words);
    let has_file = |field: &Text| field.has(Gap::Any) || field.outline().contains('@');
    // A GraphQL request changes nothing unless it is a mutation.
    let is_query = matches!(&*run.arguments.operands, [path] if path == "graphql")
        && run.words.iter().all(Text::is_known)
        && words.iter().any(|word| word.starts_with("query=") && word.contains('{'))
        && !words.iter().any(|word| word.contains("mutation"));
    run.values("-F --field").iter().for_each(|field| run.data(field));
    for text in run.values(if is_query { "-H --header" } else { "-fH --raw-field --header" }) {
        run.note(Content::Text, &text);
    }
    let gets = match run.value("-X --method") {
        Some(method) => method == *"GET",
        None => is_query || !run.has("-fF --field --raw-field"),
    };
    let goes_astray =
        words.iter().any(|word| word.contains("://") || word.to_lowercase().contains("override"));
    if !gets || goes_astray || run.has("--input") || run.values("-F --field").iter().any(has_file) {
        run.act();
    }
}
