//! Joins axum to the pages, which are plain blocking functions of a form's fields.

use std::sync::Arc;

use axum::{
    extract::{self, State},
    http::{StatusCode, header},
    response::{IntoResponse, Redirect, Response},
    routing::{MethodFilter, MethodRouter, on},
};
use maud::{Html, html};
use url::form_urlencoded::Serializer;

use super::parts::{self, Tab};
use super::{Console, Problem};

/// The fields of a query or of a posted form.
pub(super) struct Form(Vec<(String, String)>);

impl Form {
    /// A field that was not sent is empty.
    pub fn get(&self, name: &str) -> &str {
        self.fields().find(|(found, _)| *found == name).map_or("", |(_, value)| value)
    }

    pub fn has(&self, name: &str) -> bool {
        !self.get(name).is_empty()
    }

    pub fn fields(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }
}

pub(super) enum Reply {
    Page { title: String, body: Html },
    GoTo(String),
    Download { name: String, text: String },
}

impl Reply {
    pub fn page(title: &str, body: Html) -> Self {
        Self::Page { title: title.into(), body }
    }
}

/// A relative link. A page shows its `done` field as a confirmation.
pub(super) fn link(page: &str, fields: &[(&str, &str)]) -> String {
    format!("{page}?{}", Serializer::new(String::new()).extend_pairs(fields).finish())
}

type Route = MethodRouter<Arc<Console>>;
type Handler<T> = fn(&Console, &Form) -> Result<T, Problem>;

pub(super) fn show(tab: Tab, handler: Handler<Reply>) -> Route {
    route(MethodFilter::GET, move |console, form| page(tab, handler, console, form))
}

pub(super) fn submit(tab: Tab, handler: Handler<Reply>) -> Route {
    route(MethodFilter::POST, move |console, form| page(tab, handler, console, form))
}

/// A part of a page, which the script fetches.
pub(super) fn fragment(handler: Handler<Html>) -> Route {
    route(MethodFilter::GET, move |console, form| {
        html(parts::or_problem(handler(console, form))).into_response()
    })
}

pub(super) async fn not_found() -> impl IntoResponse {
    let advice = "Open the address that modegate console printed.";
    (StatusCode::NOT_FOUND, html(parts::dead_end("There is no such page", advice)))
}

pub(super) fn html(markup: Html) -> axum::response::Html<String> {
    axum::response::Html(markup.into_string())
}

fn page(tab: Tab, handler: Handler<Reply>, console: &Console, form: &Form) -> Response {
    let framed =
        |title: &str, body| html(parts::frame(console, tab, title, form.get("done"), body));
    match handler(console, form) {
        Ok(Reply::Page { title, body }) => framed(&title, body).into_response(),
        Ok(Reply::GoTo(link)) => Redirect::to(&link).into_response(),
        Ok(Reply::Download { name, text }) => {
            let disposition = format!("attachment; filename=\"{name}\"");
            ([(header::CONTENT_DISPOSITION, disposition)], text).into_response()
        }
        Err(problem) => {
            let body = html! {
                h1 { "That did not work" }
                (parts::problem(&problem))
                p { a.button href=(tab.page()) { "Back to " (tab.name()) } }
            };
            (StatusCode::BAD_REQUEST, framed("That did not work", body)).into_response()
        }
    }
}

fn route(
    method: MethodFilter,
    respond: impl Fn(&Console, &Form) -> Response + Copy + Send + Sync + 'static,
) -> Route {
    let handler =
        move |State(console): State<Arc<Console>>,
              extract::Form(fields): extract::Form<Vec<(String, String)>>| async move {
            // Browsers send every line break as CRLF.
            let fields =
                fields.into_iter().map(|(name, value)| (name, value.replace("\r\n", "\n")));
            let form = Form(fields.collect());
            let response = tokio::task::spawn_blocking(move || respond(&console, &form)).await;
            response.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
        };
    on(method, handler)
}
