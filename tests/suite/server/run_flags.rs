//! What `GetMode` tells a client that starts commands under `modegate run`.

use modegate::wire::{GetModeRequest, mode_service_client::ModeServiceClient};

use super::channel;
use crate::support::{Scratch, Sidecar};

async fn run_flags(sidecar: &Sidecar, workspace: String) -> Vec<String> {
    let request = GetModeRequest { mode: "code".into(), workspace, ..Default::default() };
    let mut client = ModeServiceClient::new(channel(sidecar).await);
    client.get_mode(request).await.unwrap().into_inner().run_flags
}

fn guard(sidecar: &Sidecar) -> String {
    format!("--guard={}", sidecar.socket.display())
}

#[tokio::test]
async fn flags_and_variables_come_back_with_absolute_paths() {
    let scratch = Scratch::new();
    scratch.write("~/out/a", "");
    scratch.link("~/linked", "{workspace}");
    let mut command = scratch.command(&["serve", "--workspace={home}/linked", "--brand=roo"]);
    command.current_dir(scratch.home()).args(["--allow-write", "out", "--audit-log", "log"]);
    command.env("MODEGATE_SHADOW", "1").env("MODEGATE_ALLOW_READ", "/srv");
    let sidecar = Sidecar::start(command, &scratch.root);
    let expected = [
        "--workspace={workspace}",
        "--allow-read=/srv",
        "--allow-write={home}/out",
        "--audit-log={home}/log",
        &guard(&sidecar),
        "--brand=roo",
        "--shadow",
    ];
    let flags = run_flags(&sidecar, scratch.fill("{home}/linked")).await;
    assert_eq!(flags, expected.map(|flag| scratch.fill(flag)));
}

#[tokio::test]
async fn a_log_on_stdout_is_left_out() {
    let scratch = Scratch::new();
    let sidecar = scratch.serve(&["--audit-log", "-"]);
    assert_eq!(
        run_flags(&sidecar, String::new()).await,
        [scratch.fill("--workspace={workspace}"), guard(&sidecar)]
    );
}
