//! Commands: what they are seen to run, read and write.

mod everyday;

use modegate::{call::Call, decision::Answer, engine::Engine};

use crate::support::cases;

fn judge(engine: &Engine, mode: &str, command: &str) -> Answer {
    let arguments = serde_json::json!({ "command": command }).to_string();
    engine.authorize(&Call { arguments: &arguments, ..Call::new(mode, "execute_command", "") })
}

#[test]
fn limits() {
    cases::run("limits.toml");
}
