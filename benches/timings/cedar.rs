//! The plain rule in Cedar. Names are parsed once; only the request is built for each call.

use cedar_policy::{
    Authorizer, Context, Decision, Entities, EntityId, EntityUid, PolicySet, Request,
    RestrictedExpression,
};

const POLICIES: &str = r#"
    permit (principal == Mode::"m1", action == Action::"read_file", resource);
    permit (principal == Mode::"m1", action == Action::"write_to_file", resource)
    when { context.path like "*.md" || context.path like "*.mdx" };
"#;

pub struct Cedar {
    policies: PolicySet,
    authorizer: Authorizer,
    entities: Entities,
    mode: EntityUid,
    action: EntityUid,
    workspace: EntityUid,
}

impl Cedar {
    pub fn new() -> Self {
        let [mode, action, workspace] =
            [r#"Mode::"""#, r#"Action::"write_to_file""#, r#"Workspace::"w""#]
                .map(|uid| uid.parse().unwrap());
        let (policies, authorizer, entities) =
            (POLICIES.parse().unwrap(), Authorizer::new(), Entities::empty());
        Self { policies, authorizer, entities, mode, action, workspace }
    }

    pub fn allows(&self, mode: &str, path: &str) -> bool {
        let mode =
            EntityUid::from_type_name_and_id(self.mode.type_name().clone(), EntityId::new(mode));
        let context =
            Context::from_pairs([("path".into(), RestrictedExpression::new_string(path.into()))])
                .unwrap();
        let request =
            Request::new(mode, self.action.clone(), self.workspace.clone(), context, None).unwrap();
        self.authorizer.is_authorized(&request, &self.policies, &self.entities).decision()
            == Decision::Allow
    }
}
