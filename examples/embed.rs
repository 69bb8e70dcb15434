//! The gate inside another program: `cargo run --example embed --no-default-features`.

use modegate::{Call, Engine, Options, Verdict};

fn main() -> Result<(), modegate::Error> {
    let workspace = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");
    let engine = Engine::new(Options { workspaces: vec![workspace.into()], ..Options::default() })?;

    for mode in engine.modes("")? {
        println!("{}: {}", mode.slug, mode.groups.join(", "));
    }
    println!("\n{}\n", engine.prompt("", "docs")?);

    let arguments = r#"{"command": "touch docs/guide.md src/a.rs src/b.rs"}"#;
    let answer = engine.authorize(&Call { arguments, ..Call::new("docs", "execute_command", "") });
    assert_eq!(answer.verdict(), Verdict::Deny);
    println!("{}", answer.message());
    Ok(())
}
