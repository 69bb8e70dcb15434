//! Names of files that usually hold secrets.

const SSH_KEYS: [&str; 6] =
    ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk", "id_ed25519_sk"];
const KEY_STORES: [&str; 6] = ["p8", "p12", "pfx", "ppk", "jks", "keystore"];
/// Words that mark a `.env.*` file as one to share.
const EXAMPLES: [&str; 9] =
    ["example", "examples", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema"];
/// Words that mark a `.pem` file as a certificate or a request for one.
const CERTIFICATES: [&str; 9] =
    ["ca", "cacert", "cert", "certs", "certificate", "chain", "fullchain", "crt", "csr"];

/// Whether a file of this name is a `.env` file or a private key.
pub(crate) fn is_secret(name: &str) -> bool {
    let is = |text: &str, list: &[&str]| list.iter().any(|known| text.eq_ignore_ascii_case(known));
    let has_word = |list: &[&str]| name.split(['.', '-', '_']).any(|word| is(word, list));
    if name
        .strip_prefix('.')
        .is_some_and(|rest| is(rest.split('.').next().unwrap_or(rest), &["env"]))
    {
        return !has_word(&EXAMPLES);
    }
    let is_public = || has_word(&["pub", "public", "pubkey"]);
    match name.rsplit_once('.').map(|(_, extension)| extension) {
        None => {
            SSH_KEYS.iter().any(|key| name.get(..key.len()).is_some_and(|start| is(start, &[key])))
        }
        Some(extension) if is(extension, &["key"]) => !is_public(),
        Some(extension) if is(extension, &["pem"]) => {
            !is_public() && (has_word(&["key", "privkey", "private"]) || !has_word(&CERTIFICATES))
        }
        Some(extension) => is(extension, &KEY_STORES),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_and_env_files_are_secrets_but_not_their_public_kin() {
        for name in [
            ".env",
            ".ENV.local",
            "id_rsa",
            "id_ed25519_work",
            "tls.key",
            "ca-key.pem",
            "a.pem",
            "a.p12",
        ] {
            assert!(is_secret(name), "{name}");
        }
        for name in [
            ".env.example",
            ".env.local.sample",
            ".envrc",
            "env",
            "id_rsa.pub",
            "public.key",
            "ca.pem",
            "key.rs",
        ] {
            assert!(!is_secret(name), "{name}");
        }
    }
}
