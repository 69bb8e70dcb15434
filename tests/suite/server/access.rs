//! TLS, tokens and socket permissions.

use std::os::unix::fs::PermissionsExt;

use super::logged_address;
use crate::support::Scratch;

fn certify(scratch: &Scratch, name: &str) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    scratch.write(&format!("{name}.pem"), made.cert.pem());
    scratch.write(&format!("{name}.key"), made.signing_key.serialize_pem());
}

#[test]
fn a_listener_beyond_loopback_needs_both_tls_and_a_token() {
    let scratch = Scratch::new();
    certify(&scratch, "server");
    scratch.write("token", "secret");
    for flags in [
        &[][..],
        &["--token-file", "token"],
        &["--tls-cert", "server.pem", "--tls-key", "server.key"],
    ] {
        let ran = scratch.run(&[&["serve", "--listen", "0.0.0.0:0"], flags].concat());
        assert!(ran.code == 2 && ran.stderr.contains("is not loopback"), "{ran:?}");
    }
    scratch.write("token", "\n");
    assert!(scratch.run(&["serve", "--token-file", "token"]).stderr.contains("the token must be"));
}

#[test]
fn only_the_right_token_and_a_trusted_certificate_get_an_answer() {
    let scratch = Scratch::new();
    certify(&scratch, "server");
    certify(&scratch, "stranger");
    scratch.write("token", "\u{feff}secret\r\n");
    let tls = ["--tls-cert", "server.pem", "--tls-key", "server.key"];
    let sidecar =
        scratch.serve(&[&["--listen", "127.0.0.1:0", "--token-file", "token"], &tls[..]].concat());
    let address = logged_address(&sidecar, "listening");
    let check = |token: &str, flags: &[&str]| {
        let mut command =
            scratch.command(&[&["check", "--mode", "code", "--tool", "skill"], flags].concat());
        crate::support::Ran::of(command.env("MODEGATE_TOKEN", token), "")
    };
    assert_eq!(check("secret", &["--server", &address, "--tls-ca", "server.pem"]).code, 0);
    for (ran, cause) in [
        (check("secreT", &["--server", &address, "--tls-ca", "server.pem"]), "token"),
        (check("secre", &["--server", &sidecar.address]), "token"),
        (check("secret", &["--server", &address, "--tls-ca", "stranger.pem"]), "certificate"),
        (check("secret", &["--server", &address]), "gave no answer"),
    ] {
        assert!(ran.code == 2 && ran.stdout.contains(cause), "{ran:?}");
    }
}

#[test]
fn the_socket_is_private_unless_opened() {
    let scratch = Scratch::new();
    for (flags, mode) in [(&[][..], 0o600), (&["--socket-mode", "0660"], 0o660)] {
        let sidecar = scratch.serve(flags);
        assert_eq!(sidecar.socket.metadata().unwrap().permissions().mode() & 0o777, mode);
    }
}
