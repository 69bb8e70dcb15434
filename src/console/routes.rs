//! Every address of the console. Pages lie side by side under the token, so their links are
//! relative and never spell it. Only a POST changes anything.

use std::sync::Arc;

use axum::{
    Router, extract::DefaultBodyLimit, http::header::CONTENT_TYPE, middleware, routing::get,
};

use super::assets::{self, Asset};
use super::parts::Tab::{Activity, Approvals, Modes, Try};
use super::web::{fragment, not_found, show, submit};
use super::{Console, activity, approvals, guard, modes, trial};
use crate::config::MAX_FILE_BYTES;

/// A form writes a byte as up to three.
const MAX_FORM_BYTES: usize = 4 * MAX_FILE_BYTES;

pub(super) fn all(console: Arc<Console>) -> Router {
    let pages = Router::new()
        .route("/modes", show(Modes, modes::list::page))
        .route("/modes.table", fragment(modes::list::table))
        .route("/modes.lint", fragment(modes::list::lint))
        .route("/current", submit(Modes, modes::list::set_current))
        .route("/default", submit(Modes, modes::list::set_default))
        .route("/mode", show(Modes, modes::one::page))
        .route("/model", submit(Modes, modes::one::set_model))
        .route("/export", show(Modes, modes::one::export))
        .route("/delete", submit(Modes, modes::one::delete))
        .route("/edit", show(Modes, modes::edit::page))
        .route("/edit", submit(Modes, modes::edit::save))
        .route("/edit.files", fragment(modes::admitted::files))
        .route("/import", show(Modes, modes::import::page))
        .route("/import", submit(Modes, modes::import::save))
        .route("/try", show(Try, trial::page))
        .route("/try.verdict", fragment(trial::verdict))
        .route("/activity", show(Activity, activity::page))
        .route("/activity.decisions", fragment(activity::decisions))
        .route("/activity.report", fragment(activity::report))
        .route("/approvals", show(Approvals, approvals::page))
        .route("/approvals", submit(Approvals, approvals::answer))
        .route("/approvals.list", fragment(approvals::list))
        .route("/approvals.count", fragment(approvals::count))
        .route("/always", submit(Approvals, approvals::always_allow));
    let mut router = Router::new().nest("/{token}", pages);
    for Asset { path, content_type, text } in assets::ALL {
        router =
            router.route(path, get(move || async move { ([(CONTENT_TYPE, content_type)], text) }));
    }
    router
        .fallback(not_found)
        .layer(DefaultBodyLimit::max(MAX_FORM_BYTES))
        .layer(middleware::from_fn_with_state(Arc::clone(&console), guard::check))
        .with_state(console)
}
