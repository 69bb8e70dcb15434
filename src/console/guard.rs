//! Lets in only the person who started the console.
//!
//! The token is in this process's memory and in each page's path. It is never in a cookie, which a
//! browser would send to every other port of the host as well.

use std::{net::SocketAddr, sync::Arc};

use axum::{
    extract::{Request, State},
    http::{HeaderName, HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
};
use subtle::ConstantTimeEq;

use super::{Console, Problem, assets, parts, web};

const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; \
    frame-ancestors 'none'";

const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", CONTENT_POLICY),
    // With `no-referrer`, a form's `Origin` would be `null`.
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

pub(super) struct Guard {
    address: SocketAddr,
    token: String,
}

impl Guard {
    pub fn new(address: SocketAddr) -> Result<Self, Problem> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|cause| format!("cannot make a token: {cause}"))?;
        Ok(Self { address, token: format!("{:032x}", u128::from_ne_bytes(bytes)) })
    }

    pub fn url(&self) -> String {
        format!("http://{}/?token={}", self.address, self.token)
    }

    fn is_token(&self, text: Option<&str>) -> bool {
        text.is_some_and(|text| text.as_bytes().ct_eq(self.token.as_bytes()).into())
    }

    /// Another name that leads here belongs to a site that has pointed its DNS at loopback.
    fn is_own_host(&self, host: &str) -> bool {
        // A browser leaves out port 80.
        let own = [self.address.to_string(), format!("localhost:{}", self.address.port())];
        own.iter().any(|own| own == host || own.strip_suffix(":80") == Some(host))
    }

    /// What to answer in place of a page, if anything.
    fn intercept(&self, request: &Request) -> Option<Response> {
        let text = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or(""));
        let Some(host) = text(header::HOST).filter(|host| self.is_own_host(host)) else {
            return Some(refusal("The console answers only to the address that it printed."));
        };
        let is_own_origin = match text(header::ORIGIN) {
            Some(origin) => origin.strip_prefix("http://") == Some(host),
            None => [Method::GET, Method::HEAD].contains(request.method()),
        };
        if !is_own_origin {
            return Some(refusal("The request did not come from the console's own page."));
        }
        let uri = request.uri();
        let is_asset = assets::ALL.iter().any(|asset| asset.path == uri.path());
        if is_asset || self.is_token(uri.path().split('/').nth(1)) {
            return None;
        }
        if self.is_token(uri.query().and_then(|query| query.strip_prefix("token="))) {
            return Some(Redirect::to(&format!("/{}/modes", self.token)).into_response());
        }
        Some(refusal(
            "Open the whole address that modegate console printed. It has a token, which is new \
             each time the console starts.",
        ))
    }
}

/// Runs before every route, and before a request's body is read.
pub(super) async fn check(
    State(console): State<Arc<Console>>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match console.guard.intercept(&request) {
        Some(response) => response,
        None => next.run(request).await,
    };
    for (name, value) in HEADERS {
        let name = HeaderName::from_static(name);
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn refusal(why: &str) -> Response {
    let page = parts::dead_end("This link does not open the console", why);
    (StatusCode::FORBIDDEN, web::html(page)).into_response()
}
