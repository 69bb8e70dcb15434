//! `ModeService`, over a real socket.

use modegate::wire::{
    GetModeRequest, GetPromptRequest, GetStickyModelRequest, ListModesRequest, ModeSource,
    SetStickyModelRequest, mode_service_client::ModeServiceClient,
};
use tonic::Code;

use super::{DOCS, succeeds};
use crate::support::Scratch;

#[tokio::test]
async fn a_runtime_gets_modes_prompts_and_models_from_the_sidecar() {
    let scratch = Scratch::with_modes(&format!("{DOCS}  - slug: broken\n"));
    scratch.write(".roo/rules-docs/a.md", "Rule.");
    let sidecar = scratch.serve(&[]);
    let mut client = ModeServiceClient::connect(sidecar.address.clone()).await.unwrap();

    let list = client.list_modes(ListModesRequest::default()).await.unwrap().into_inner();
    let [docs, broken, ..] = &list.modes[..] else { panic!("{list:?}") };
    assert_eq!(
        (docs.source(), &*docs.when_to_use, &*docs.groups[1].file_regex),
        (ModeSource::Project, "For the manual.", r"\.md$")
    );
    assert!(
        docs.tools.contains(&"apply_diff".into())
            && !docs.tools.contains(&"execute_command".into())
    );
    assert!(broken.tools.is_empty() && broken.error.contains("is missing"));
    let answer = scratch.run(&["check", "--mode", "docs", "--tool", "condense", "--json"]).json();
    assert_eq!(answer["revision"], list.revision);

    let get = |mode: &str| GetModeRequest { mode: mode.into(), ..Default::default() };
    assert_eq!(
        client.get_mode(get("docs")).await.unwrap().into_inner().mode.unwrap().role_definition,
        "Role."
    );
    assert_eq!(client.get_mode(get("nobody")).await.unwrap_err().code(), Code::NotFound);

    let prompt = |mode: &str| GetPromptRequest { mode: mode.into(), ..Default::default() };
    let got = client.get_prompt(prompt("docs")).await.unwrap().into_inner();
    assert_eq!((&*got.prompt, &got.revision), ("Role.\n\nInstructions.\n\nRule.", &list.revision));
    assert_eq!(
        client.get_prompt(prompt("broken")).await.unwrap_err().code(),
        Code::FailedPrecondition
    );

    let set =
        SetStickyModelRequest { mode: "docs".into(), model: "small".into(), ..Default::default() };
    client.set_sticky_model(set).await.unwrap();
    assert_eq!(succeeds(&scratch, "model docs"), "small\n");
    succeeds(&scratch, "model docs large");
    let get = GetStickyModelRequest { mode: "docs".into(), ..Default::default() };
    assert_eq!(client.get_sticky_model(get).await.unwrap().into_inner().model, "large");
}
