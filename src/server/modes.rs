//! `ModeService`.

use std::sync::Arc;

use tonic::{Request, Response, Status};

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
use crate::workspace::{Root, blocking};

type Reply<T> = Result<Response<T>, Status>;

pub(super) struct Modes {
    pub engine: Arc<Engine>,
}

/// The policy that a workspace is judged by now.
struct Current<'a> {
    root: &'a Root,
    policy: &'a Policy,
    revision: String,
    stale: bool,
}

impl Modes {
    /// `work` may read files or list thousands of modes, so decisions move to another thread meanwhile.
    fn reply<T>(
        &self,
        workspace: &str,
        work: impl FnOnce(Current) -> Result<T, ManageError>,
    ) -> Reply<T> {
        let workspace = self
            .engine
            .workspace(workspace)
            .map_err(|cause| Status::invalid_argument(cause.to_string()))?;
        let (root, snapshot) = (workspace.root(), workspace.snapshot());
        let policy = snapshot
            .usable(root)
            .map_err(|objection| Status::failed_precondition(objection.message))?;
        let current = Current {
            root,
            policy,
            revision: policy.revision().to_string(),
            stale: snapshot.stale,
        };
        blocking(|| work(current)).map(Response::new).map_err(|error| match error {
            ManageError::UnknownMode { .. } => Status::not_found(error.to_string()),
            ManageError::UnknownRuntime(_) | ManageError::BadModel => {
                Status::invalid_argument(error.to_string())
            }
            _ => Status::failed_precondition(error.to_string()),
        })
    }
}

#[tonic::async_trait]
impl ModeService for Modes {
    async fn list_modes(&self, request: Request<ListModesRequest>) -> Reply<ListModesResponse> {
        let ListModesRequest { workspace, runtime } = request.get_ref();
        self.reply(workspace, |Current { policy, revision, stale, .. }| {
            Ok(ListModesResponse {
                modes: ModeView::all(policy, runtime)?.map(mode).collect(),
                revision,
                stale,
            })
        })
    }

    async fn get_mode(&self, request: Request<GetModeRequest>) -> Reply<GetModeResponse> {
        let GetModeRequest { mode: slug, workspace, runtime } = request.get_ref();
        self.reply(workspace, |Current { policy, revision, stale, .. }| {
            Ok(GetModeResponse {
                mode: Some(mode(ModeView::one(policy, slug, runtime)?)),
                revision,
                stale,
            })
        })
    }

    async fn get_prompt(&self, request: Request<GetPromptRequest>) -> Reply<GetPromptResponse> {
        let GetPromptRequest { mode: slug, workspace } = request.get_ref();
        self.reply(workspace, |Current { root, policy, revision, stale }| {
            let mode = manage::working(policy, slug)?;
            let rules = Rules::of(mode, root.path(), self.engine.options(), policy)?;
            Ok(GetPromptResponse {
                prompt: rules.prompt(mode),
                revision,
                stale,
                warnings: rules.warnings,
            })
        })
    }

    async fn get_sticky_model(
        &self,
        request: Request<GetStickyModelRequest>,
    ) -> Reply<StickyModel> {
        let GetStickyModelRequest { mode: slug, workspace } = request.get_ref();
        self.reply(workspace, |Current { policy, .. }| {
            manage::find(policy, slug)?;
            Ok(StickyModel { model: models::get(self.engine.options(), slug)?.unwrap_or_default() })
        })
    }

    async fn set_sticky_model(
        &self,
        request: Request<SetStickyModelRequest>,
    ) -> Reply<StickyModel> {
        let SetStickyModelRequest { mode: slug, model, workspace } = request.into_inner();
        self.reply(&workspace, |Current { policy, .. }| {
            manage::find(policy, &slug)?;
            models::set(self.engine.options(), &slug, &model)?;
            Ok(StickyModel { model })
        })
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
        unclear: view.unclear.map(|verdict| verdict.to_string()).unwrap_or_default(),
    }
}
