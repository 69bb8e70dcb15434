//! Runtimes run the tool when a hook crashes or hangs, so every way out of a hook must be exit 2.

use std::{
    fmt::Display,
    io::{self, Write},
    panic, process,
    sync::OnceLock,
    thread,
    time::Duration,
};

/// The one exit code on which every runtime blocks.
pub const BLOCKED: i32 = 2;

static EXTENSION: OnceLock<Duration> = OnceLock::new();

/// Stops the tool, and tells the model why.
pub fn block(reason: impl Display) -> ! {
    // The prefix matters: Codex runs the tool if this text is empty, and Gemini if it is JSON.
    let _ = io::stderr().write_all(format!("modegate: {reason}\n").as_bytes());
    process::exit(BLOCKED)
}

/// From here on a panic blocks, and so does running past `deadline`.
pub fn arm(deadline: Duration) {
    panic::set_hook(Box::new(|panic| block(format_args!("blocked by an internal error: {panic}"))));
    thread::spawn(move || {
        thread::sleep(deadline);
        thread::sleep(EXTENSION.get().copied().unwrap_or_default());
        block(format_args!("blocked, as no decision was reached within {deadline:?} (--deadline)"))
    });
}

/// Moves the deadline by the time that a person has to answer.
pub fn extend(wait: Duration) {
    EXTENSION.get_or_init(|| wait);
}

#[cfg(test)]
mod tests {
    use std::{env, process::Command};

    use super::*;

    #[test]
    fn a_panic_blocks() {
        const IN_CHILD: &str = "PANIC_UNDER_GUARD";
        if env::var_os(IN_CHILD).is_some() {
            arm(Duration::from_secs(60));
            panic!("a bug");
        }
        let mut child = Command::new(env::current_exe().unwrap());
        let output = child.arg("guard::tests::a_panic_blocks").env(IN_CHILD, "1").output().unwrap();
        assert_eq!(output.status.code(), Some(BLOCKED));
        assert!(output.stderr.starts_with(b"modegate: blocked by an internal error"));
    }
}
