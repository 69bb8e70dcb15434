//! The modes that every new modes file has.

use super::draft::{Draft, Files};
use super::layout::{Layout, PROSE_EXTENSIONS};
use crate::config::Group::{self, Browser, Command, Edit, Mcp, Read};
use crate::config::USUAL_MODE;

pub(super) fn all(layout: &Layout) -> Vec<Draft> {
    let tests = layout.tests();
    let docs = layout.docs_folders();
    let workflows = layout.has_workflows.then_some(r"\.github/workflows/");
    let not_source: Vec<&str> =
        [Some(&*tests), docs.as_deref(), workflows].into_iter().flatten().collect();
    let prose = format!(r"\.({})$", PROSE_EXTENSIONS.join("|"));
    vec![
        // It overrides the built-in mode, so the team's limits hold for all that asks for `code`.
        role(
            USUAL_MODE,
            "Code",
            "You do the day's work, and hand parts of it to narrower modes.",
            &[Read, Edit, Command, Browser, Mcp],
        ),
        role(
            "planner",
            "Planner",
            "You study the code and write a plan that someone else can carry out.",
            &[Read, Edit, Browser],
        )
        .editing(r"\.md$".into(), "Markdown only"),
        role(
            "reviewer",
            "Reviewer",
            "You review changes and run the checks, and change nothing.",
            &[Read, Command, Browser],
        ),
        role(
            "test-writer",
            "Test writer",
            "You write tests, and leave the code that they test alone.",
            &[Read, Edit, Command],
        )
        .editing(format!("^{tests}"), "Tests only"),
        role(
            "implementer",
            "Implementer",
            "You make the tests pass without changing them.",
            &[Read, Edit, Command, Browser],
        )
        .editing(format!("^(?!{})", not_source.join("|")), "Not the tests, the manual or CI"),
        role("docs", "Docs", "You write the documentation.", &[Read, Edit, Command, Browser])
            .editing(
                docs.map_or_else(|| prose.clone(), |folders| format!("^{folders}|{prose}")),
                "Documentation only",
            ),
    ]
}

fn role(slug: &str, name: &str, role: &str, groups: &[Group]) -> Draft {
    Draft {
        slug: slug.into(),
        name: name.into(),
        role: role.into(),
        groups: groups.into(),
        ..Draft::default()
    }
}

impl Draft {
    fn editing(self, regex: String, description: &'static str) -> Self {
        Self { editable: Some(Files { regex, description }), ..self }
    }
}
