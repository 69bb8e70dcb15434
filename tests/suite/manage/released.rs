//! Files that release 0.1.0 wrote.

use super::{rights, succeeds};
use crate::support::Scratch;

const EXPORT: &str = include_str!("released/export.yaml");
const MODELS: &str = include_str!("released/models.json");

#[test]
fn an_export_imports_whole_and_exports_as_it_was() {
    let scratch = Scratch::new();
    scratch.write("../export.yaml", EXPORT);
    succeeds(&scratch, "import ../export.yaml");
    assert_eq!(
        rights(&scratch, "docs"),
        r"read (deny: .env*), edit (^docs/.*\.md$), command (allow: npm run docs; deny: git push)"
    );
    assert_eq!(
        succeeds(&scratch, "prompt docs"),
        "You write the manual.\n\nBe brief.\n\nUse short sentences.\n\n表: one row each\n"
    );
    assert_eq!(succeeds(&scratch, "export docs"), EXPORT);
}

#[test]
fn sticky_models_are_read_and_outlive_a_change() {
    let scratch = Scratch::new();
    scratch.write("~/.local/state/modegate/models.json", MODELS);
    succeeds(&scratch, "model ask third");
    for (slug, model) in
        [("code", "vendor/large\n"), ("architect", "small:8b\n"), ("ask", "third\n")]
    {
        assert_eq!(succeeds(&scratch, &format!("model {slug}")), model);
    }
}
