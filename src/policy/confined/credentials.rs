//! Credential stores, and the programs that they belong to.

use super::Operation;
use crate::path::last_name;

pub struct Store {
    /// Each starts with `~` or `$VARIABLE`.
    pub places: &'static [&'static str],
    /// Programs by their installed names. `git-NAME` is also `git NAME`.
    pub owners: &'static [&'static str],
    /// How the paths start, within the store, that an owner changes in its daily work.
    changes: &'static [&'static str],
}

const fn store(places: &'static [&'static str], owners: &'static [&'static str]) -> Store {
    Store { places, owners, changes: &[] }
}

/// Programs that copy any file they are given, such as `scp` and `curl`, own nothing.
pub static STORES: [Store; 20] = [
    Store {
        changes: &["known_hosts", "agent", "cm-", "control", "sockets"],
        ..store(&["~/.ssh"], &["ssh", "ssh-add", "ssh-agent", "ssh-keygen"])
    },
    Store { changes: &["cli", "sso"], ..store(&["~/.aws"], &["aws"]) },
    Store {
        changes: &[".#", "S.", "public-keys.d", "pubring", "random_seed", "tofu", "trustdb"],
        ..store(
            &["~/.gnupg", "$GNUPGHOME"],
            &["gpg", "gpg2", "gpg-agent", "gpgconf", "gpgsm", "dirmngr", "keyboxd"],
        )
    },
    Store { changes: &[""], ..store(&["~/.azure"], &["az"]) },
    Store { changes: &[""], ..store(&["~/.config/gcloud"], &["gcloud", "gcloud.py", "gsutil"]) },
    Store {
        changes: &["cache", "http-cache"],
        ..store(&["~/.kube"], &["kubectl", "helm", "k9s", "oc"])
    },
    Store {
        changes: &[""],
        ..store(
            &[
                "~/.git-credentials",
                "~/.git-credentials.lock",
                "~/.config/git/credentials",
                "~/.config/git/credentials.lock",
            ],
            &["git-credential-store"],
        )
    },
    store(&["~/.config/gh/hosts.yml", "$XDG_CONFIG_HOME/gh/hosts.yml"], &["gh"]),
    store(&["~/.config/glab-cli"], &["glab"]),
    store(&["~/.docker/config.json"], &["docker", "docker-buildx", "docker-compose", "podman"]),
    store(
        &["~/.netrc"],
        &["git-remote-http", "git-remote-https", "git-lfs", "go", "pip", "pip3", "poetry", "uv"],
    ),
    store(&["~/.npmrc"], &["npm", "npx", "pnpm", "yarn", "bun", "corepack", "deno"]),
    store(&["~/.pypirc"], &["twine", "uv", "poetry", "hatch", "flit"]),
    store(
        &["~/.cargo/credentials", "~/.cargo/credentials.toml", "$CARGO_HOME/credentials.toml"],
        &["cargo"],
    ),
    store(&["~/.gem/credentials"], &["gem", "bundle"]),
    store(&["~/.pgpass"], &["psql", "pg_dump", "pg_restore"]),
    store(&["~/.terraform.d/credentials.tfrc.json"], &["terraform", "tofu"]),
    store(&["~/.vault-token"], &["vault"]),
    store(
        &["~/.claude/.credentials.json", "~/.codex/auth.json", "~/.gemini/oauth_creds.json"],
        &["claude", "codex", "gemini"],
    ),
    store(
        &["~/.password-store", "~/.local/share/keyrings", "~/.local/share/opencode/auth.json"],
        &[],
    ),
];

/// Variables that list files or folders from which a program loads code.
const CODE_PATHS: [&str; 10] = [
    "BASH_ENV",
    "GCONV_PATH",
    "LD_AUDIT",
    "LD_LIBRARY_PATH",
    "LD_PRELOAD",
    "OPENSSL_CONF",
    "PYTHONHOME",
    "PYTHONPATH",
    "PYTHONUSERBASE",
    "RUBYLIB",
];

impl Store {
    /// `inner` is the path within the store.
    pub fn opens_to(&self, program: &str, operation: Operation, inner: &str) -> bool {
        let is_daily_work = self.changes.iter().any(|start| inner.starts_with(start))
            || (inner.is_empty() && operation == Operation::Create);
        self.owners.contains(&program) && (operation == Operation::Read || is_daily_work)
    }
}

/// The owner of this name, if any store has one.
pub fn owner_named(name: &str) -> Option<&'static str> {
    STORES.iter().flat_map(|store| store.owners).copied().find(|owner| *owner == name)
}

/// Whether a program runs the script that is its first argument.
pub fn is_interpreter(path: &str) -> bool {
    let name = last_name(path).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    ["python", "node", "nodejs", "ruby", "bash", "dash", "sh"].contains(&name)
}

/// Whether an entry of the environment makes a program run code that is not installed.
pub fn injects_code(entry: &str, is_installed: impl Fn(&str) -> bool) -> bool {
    let Some((name, value)) = entry.split_once('=') else { return false };
    if name == "NODE_OPTIONS" {
        return ["-r", "--import", "loader", "--inspect"].iter().any(|word| value.contains(word));
    }
    let mut paths = value.split([':', ' ']).filter(|path| !path.is_empty());
    CODE_PATHS.contains(&name) && !paths.all(is_installed)
}
