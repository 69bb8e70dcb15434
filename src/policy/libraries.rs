//! Folders outside the workspace that hold other people's published code, and so may be read.

/// Written as a runtime's folders are: `~`, a `$VARIABLE` and a `*` part have their usual meanings.
/// Each is narrow enough to leave out the credentials that lie beside it.
pub(crate) const LIBRARY_FOLDERS: [&str; 22] = [
    "~/go/pkg/mod",
    "$GOPATH/pkg/mod",
    "$GOMODCACHE",
    "~/.cargo/registry",
    "~/.cargo/git/checkouts",
    "$CARGO_HOME/registry",
    "$CARGO_HOME/git/checkouts",
    "~/.rustup/toolchains",
    "$RUSTUP_HOME/toolchains",
    "~/.m2/repository",
    "~/.gradle/caches/modules-2",
    "/nix/store",
    "/home/linuxbrew/.linuxbrew",
    // What `/usr` holds on Linux.
    "/bin",
    "/sbin",
    "/System/Library",
    "/Library/Developer",
    "/Library/Frameworks",
    "/Library/Java",
    "/Library/Python",
    "/Applications/Xcode.app",
    "/Applications/Xcode-beta.app",
];

/// Whether a folder of this name holds installed packages, wherever it is.
pub(crate) fn holds_packages(name: &str) -> bool {
    matches!(name, "node_modules" | "site-packages" | "dist-packages")
}
