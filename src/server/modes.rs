//! `ModeService`.

use std::sync::Arc;

use tonic::{Request, Response, Status};

use super::decider::Decider;
use crate::config::Source;
use crate::engine::Engine;
use crate::manage::{self, GrantView, ManageError, ModeView, Rules, models};
use crate::policy::Policy;
use crate::wire::mode_service_server::ModeService;
use crate::wire::{
    GetModeRequest, GetModeResponse, GetPromptRequest, GetPromptResponse, GetStickyModelRequest,
    GroupGrant, ListModesRequest, ListModesResponse, Mode, ModeSource, SetStickyModelRequest,
    StickyModel,
};
use crate::workspace::{Options, Root};

type Reply<T> = Result<Response<T>, Status>;

pub(super) struct Modes {
    pub decider: Arc<Decider>,
    pub run_flags: Option<Vec<String>>,
}

/// The policy that a workspace is judged by now.
struct Current<'a> {
    root: &'a Root,
    options: &'a Options,
    policy: &'a Policy,
    revision: String,
    stale: bool,
}

impl Modes {
    /// `work` may read files or list thousands of modes, so it runs on a thread of its own.
    async fn reply<T: Send + 'static>(
        &self,
        workspace: String,
        work: impl FnOnce(Current) -> Result<T, ManageError> + Send + 'static,
    ) -> Reply<T> {
        let decider = Arc::clone(&self.decider);
        let name = workspace.clone();
        self.decider.brief.run(&workspace, move |_| reply_now(&decider.engine, &name, work)).await?
    }
}

fn reply_now<T>(
    engine: &Engine,
    workspace: &str,
    work: impl FnOnce(Current) -> Result<T, ManageError>,
) -> Reply<T> {
    let workspace =
        engine.workspace(workspace).map_err(|cause| Status::invalid_argument(cause.to_string()))?;
    let root = workspace.root();
    let snapshot = workspace.snapshot();
    let policy =
        snapshot.usable(root).map_err(|finding| Status::failed_precondition(finding.message))?;
    let current = Current {
        root,
        options: engine.options(),
        policy,
        revision: policy.revision().to_string(),
        stale: snapshot.stale,
    };
    work(current).map(Response::new).map_err(|error| match error {
        ManageError::UnknownMode { .. } => Status::not_found(error.to_string()),
        ManageError::UnknownRuntime(_) | ManageError::BadModel => {
            Status::invalid_argument(error.to_string())
        }
        _ => Status::failed_precondition(error.to_string()),
    })
}

#[tonic::async_trait]
impl ModeService for Modes {
    async fn list_modes(&self, request: Request<ListModesRequest>) -> Reply<ListModesResponse> {
        let ListModesRequest { workspace, runtime } = request.into_inner();
        self.reply(workspace, move |Current { policy, revision, stale, .. }| {
            Ok(ListModesResponse {
                modes: ModeView::all(policy, &runtime)?.map(mode).collect(),
                revision,
                stale,
            })
        })
        .await
    }

    async fn get_mode(&self, request: Request<GetModeRequest>) -> Reply<GetModeResponse> {
        let GetModeRequest { mode: slug, workspace, runtime } = request.into_inner();
        let flags = self.run_flags.clone();
        self.reply(workspace, move |Current { root, policy, revision, stale, .. }| {
            let workspace = vec![format!("--workspace={}", root.as_str())];
            Ok(GetModeResponse {
                mode: Some(mode(ModeView::one(policy, &slug, &runtime)?)),
                revision,
                stale,
                run_flags: flags.map(|flags| [workspace, flags].concat()).unwrap_or_default(),
            })
        })
        .await
    }

    async fn get_prompt(&self, request: Request<GetPromptRequest>) -> Reply<GetPromptResponse> {
        let GetPromptRequest { mode: slug, workspace } = request.into_inner();
        self.reply(workspace, move |Current { root, options, policy, revision, stale }| {
            let mode = manage::working(policy, &slug)?;
            let rules = Rules::of(mode, root.path(), options, policy)?;
            Ok(GetPromptResponse {
                prompt: rules.prompt(mode),
                revision,
                stale,
                warnings: rules.warnings,
            })
        })
        .await
    }

    async fn get_sticky_model(
        &self,
        request: Request<GetStickyModelRequest>,
    ) -> Reply<StickyModel> {
        let GetStickyModelRequest { mode: slug, workspace } = request.into_inner();
        self.reply(workspace, move |Current { options, policy, .. }| {
            manage::find(policy, &slug)?;
            Ok(StickyModel { model: models::get(options, &slug)?.unwrap_or_default() })
        })
        .await
    }

    async fn set_sticky_model(
        &self,
        request: Request<SetStickyModelRequest>,
    ) -> Reply<StickyModel> {
        let SetStickyModelRequest { mode: slug, model, workspace } = request.into_inner();
        self.reply(workspace, move |Current { options, policy, .. }| {
            manage::find(policy, &slug)?;
            models::set(options, &slug, &model)?;
            Ok(StickyModel { model })
        })
        .await
    }
}

fn text(text: Option<&str>) -> String {
    text.unwrap_or_default().into()
}

fn texts(texts: Vec<&str>) -> Vec<String> {
    texts.into_iter().map(Into::into).collect()
}

fn mode(view: ModeView) -> Mode {
    let source = match view.source {
        Source::Project => ModeSource::Project,
        Source::Global => ModeSource::Global,
        Source::Builtin => ModeSource::Builtin,
    };
    Mode {
        slug: view.slug.into(),
        name: view.name.into(),
        description: text(view.description),
        when_to_use: text(view.when_to_use),
        source: source.into(),
        tools: texts(view.tools),
        groups: view.groups.into_iter().map(grant).collect(),
        error: text(view.error),
        role_definition: text(view.role_definition),
        custom_instructions: text(view.custom_instructions),
        defined_at: view.defined_at,
        overrides: view.overrides,
    }
}

fn grant(view: GrantView) -> GroupGrant {
    GroupGrant {
        group: view.group.to_string(),
        file_regex: text(view.file_regex),
        description: text(view.description),
        has_allow: view.allow.is_some(),
        allow: texts(view.allow.unwrap_or_default()),
        ask: texts(view.ask),
        deny: texts(view.deny),
        trust: texts(view.trust),
        products: texts(view.products),
        unclear: view.unclear.map(|verdict| verdict.to_string()).unwrap_or_default(),
    }
}
