//! Runs the server as a child, relays lines both ways, and ends as the server does.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    os::unix::process::ExitStatusExt,
    process::{Command, ExitStatus, Stdio},
    sync::{Arc, Mutex, PoisonError},
    thread,
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process};
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::oneshot,
    time::{sleep, timeout},
};

use super::{Proxy, Screened};
use crate::call::MAX_REQUEST_BYTES;
use crate::input::{Lines, TooLong};

/// How long a server has to heed each request to stop, and its last output to arrive.
const GRACE: Duration = Duration::from_secs(3);
/// What a pipe holds on Linux.
const BUFFER_BYTES: usize = 64 << 10;

/// Stands between this process's stdio and `server`'s until the server exits. Returns its exit code.
pub fn run(proxy: Proxy, server: &mut Command) -> io::Result<u8> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let status = runtime.block_on(supervise(Arc::new(proxy), server))?;
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    Ok(code.and_then(|code| code.try_into().ok()).unwrap_or(1))
}

/// Lines travel on plain threads, which wake faster than tasks. This only waits for the end.
async fn supervise(proxy: Arc<Proxy>, server: &mut Command) -> io::Result<ExitStatus> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut hangup = signal(SignalKind::hangup())?;

    let mut child = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let pid = Pid::from_child(&child);
    let (to_server, from_server) =
        child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let requests = in_thread({
        let proxy = Arc::clone(&proxy);
        move || relay_requests(&proxy, to_server)
    });
    let responses = in_thread(move || relay_responses(&proxy, from_server));
    let exit = in_thread(move || child.wait());

    let stop_server = async {
        let first_signal = tokio::select! {
            // The server's input is closed by now, which is how MCP asks it to exit.
            _ = async { (requests.await, sleep(GRACE).await) } => Signal::TERM,
            _ = terminate.recv() => Signal::TERM,
            _ = interrupt.recv() => Signal::INT,
            _ = hangup.recv() => Signal::HUP,
        };
        for signal in [first_signal, Signal::KILL] {
            let _ = kill_process(pid, signal);
            sleep(GRACE).await;
        }
    };
    let status = tokio::select! {
        biased;
        status = exit => status.map_err(io::Error::other)??,
        () = stop_server => return Err(io::Error::other("it does not stop")),
    };
    // Bounded, as something that the server started may hold its output open.
    let _ = timeout(GRACE, responses).await;
    Ok(status)
}

fn in_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> oneshot::Receiver<T> {
    let (sender, receiver) = oneshot::channel();
    thread::spawn(move || drop(sender.send(work())));
    receiver
}

/// A request that waits for approval gets a thread of its own, so that the others go on.
fn relay_requests(proxy: &Proxy, server: impl Write + Send) -> io::Result<()> {
    let server = Mutex::new(server);
    let send = |forward: Option<String>, reply: Option<String>| -> io::Result<()> {
        if let Some(reply) = reply {
            io::stdout().write_all((reply + "\n").as_bytes())?;
        }
        if let Some(forward) = forward {
            let mut server = server.lock().unwrap_or_else(PoisonError::into_inner);
            server.write_all((forward + "\n").as_bytes())?;
        }
        Ok(())
    };
    let mut client = Lines::new(io::stdin().lock(), MAX_REQUEST_BYTES);
    thread::scope(|scope| {
        while let Some(line) = client.next()? {
            let Screened { forward, reply, held } =
                line.map_or_else(|TooLong| Screened::too_long(), |line| proxy.screen(line));
            send(forward, reply)?;
            for held in held {
                scope.spawn(|| {
                    let Screened { forward, reply, .. } = proxy.release(held);
                    send(forward, reply)
                });
            }
        }
        Ok(())
    })
}

fn relay_responses(proxy: &Proxy, server: impl Read) -> io::Result<()> {
    let mut server = BufReader::with_capacity(BUFFER_BYTES, server);
    let mut line = Vec::new();
    while server.read_until(b'\n', &mut line)? > 0 {
        if let Some(filtered) = proxy.filter_tools(&line) {
            line = filtered.into_bytes();
        }
        if !line.ends_with(b"\n") {
            line.push(b'\n');
        }
        io::stdout().write_all(&line)?;
        line.clear();
    }
    Ok(())
}
