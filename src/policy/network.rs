//! The lists of MCP servers and of web hosts.

use url::{Host, Url};

use super::Rights;
use crate::call::{CallError, file_named_by};
use crate::config::Group;
use crate::decision::{Check, Finding, Reason, Verdict};
use crate::text::Quoted;

const BLANK_PAGE: &str = "about:blank";

/// Whatever follows these schemes, no host is asked for a page.
const WITHOUT_HOST: [&str; 4] = ["file", "about", "data", "javascript"];

/// A URL as a browser would read it.
pub(crate) struct Address(Url);

impl Address {
    pub fn parse(text: &str) -> Result<Self, String> {
        let invalid = |cause| format!("{} is not a URL: {cause}", Quoted(text));
        let mut url = Url::parse(text);
        if let Some(outer) =
            url.as_ref().ok().filter(|url| matches!(url.scheme(), "view-source" | "blob"))
        {
            url = Url::parse(outer.path());
        }
        match url {
            Ok(url) if url.has_host() || WITHOUT_HOST.contains(&url.scheme()) => Ok(Self(url)),
            Ok(_) | Err(url::ParseError::RelativeUrlWithoutBase)
                if !text.trim_start().starts_with(['/', '.', '\\']) =>
            {
                // `example.org/a` and `localhost:3000`, as typed into an address bar.
                Url::parse(&format!("https://{}", text.trim_start())).map(Self).map_err(invalid)
            }
            other => Err(invalid(other.err().unwrap_or(url::ParseError::EmptyHost))),
        }
    }

    fn host(&self) -> Option<String> {
        Some(match self.0.host().filter(|_| !WITHOUT_HOST.contains(&self.0.scheme()))? {
            Host::Ipv6(address) if let Some(address) = address.to_ipv4_mapped() => {
                address.to_string()
            }
            host => host.to_string().trim_end_matches('.').to_ascii_lowercase(),
        })
    }

    /// The file that a `file:` URL reads.
    pub fn file(&self) -> Result<Option<String>, CallError> {
        file_named_by(&self.0)
    }

    /// As much as decides a verdict. The rest of a URL may hold secrets.
    pub fn redacted(&self) -> String {
        if self.0.as_str() == BLANK_PAGE {
            return BLANK_PAGE.into();
        }
        let path = if self.0.scheme() == "file" { self.0.path() } else { "" };
        format!("{}://{}{path}", self.0.scheme(), self.0.host_str().unwrap_or_default())
    }
}

impl Rights {
    pub(crate) fn browse(&self, address: &Address) -> Check {
        if address.0.as_str() == BLANK_PAGE {
            return self.require(Group::Browser);
        }
        let host = address.host();
        let shown = host.as_deref().unwrap_or(address.0.scheme());
        self.listed(Group::Browser, format_args!("open {}", Quoted(shown)), |_, entry| {
            // Read as a URL too, an entry may carry a scheme, a port or non-ASCII letters.
            let entry = Address::parse(entry).ok().and_then(|entry| entry.host());
            entry.zip(host.as_ref()).is_some_and(|(entry, host)| fits(&entry, host))
        })
    }

    /// A search names no host, so it fits only a mode that lists none.
    pub(super) fn search_the_web(&self) -> Check {
        self.require(Group::Browser)?;
        let Some(grant) = self.mode.grant(Group::Browser).filter(|grant| grant.is_limited()) else {
            return Ok(());
        };
        let cause = format!(
            "{} limits the hosts that it may open, and a web search names none.",
            self.subject()
        );
        let finding = Finding::deny(Reason::InvalidCall, cause)
            .advise("Open an address that it allows instead.");
        Err(finding.advise(self.summary()).by(self.rule(&grant.at)))
    }

    /// `tool` is absent for the server's resources.
    pub(crate) fn mcp(&self, server: &str, tool: Option<&str>) -> Check {
        if !self.limits(Group::Mcp) {
            return self.require(Group::Mcp);
        }
        let pair = format!("{server}/{}", tool.unwrap_or_default());
        let names = |entry: &str, server, pair| {
            fits(entry, server) || entry.contains('/') && fits(entry, pair)
        };
        let (loose_server, loose_pair) = (loosen(server), loosen(&pair));
        let what = Quoted(if tool.is_some() { &pair } else { server });
        self.listed(Group::Mcp, format_args!("use {what} over MCP"), |list, entry| match list {
            Verdict::Allow => names(entry, server, &pair),
            _ => names(&loosen(entry), &loose_server, &loose_pair),
        })
    }
}

/// Runtimes rewrite the punctuation in MCP names, and that must not slip a name past `deny`.
fn loosen(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric() && c != '*' && c != '/', "_")
}

/// Whether all of `text` fits `pattern`, in which `*` stands for any run of characters.
pub(super) fn fits(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    between
        .and_then(|text| {
            middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))
        })
        .is_some()
}
