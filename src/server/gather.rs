//! Gets the answers at hand into one system call. Left alone, tokio and h2 make about one for each.

use std::{
    future::poll_fn,
    io,
    pin::Pin,
    task::{Context, Poll},
};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

/// While `others_wait`, goes to the back of the run queue before each poll. tokio runs a woken task
/// next, so a connection would otherwise send each answer before the next is worked out.
pub(super) async fn after_others<F: Future + Unpin>(
    mut work: F,
    others_wait: impl Fn() -> bool,
) -> F::Output {
    let mut has_waited = false;
    poll_fn(|context| {
        has_waited = !has_waited && others_wait();
        if has_waited {
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        Pin::new(&mut work).poll(context)
    })
    .await
}

/// A socket without vectored writes. With them, h2 gives any message the size of a denial a write of its own.
pub(super) struct Unvectored<S>(pub S);

impl<S: AsyncRead + Unpin> AsyncRead for Unvectored<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(context, buffer)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Unvectored<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(context)
    }
}
