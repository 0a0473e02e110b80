//! A buffered connection on which nothing waits for ever.

use std::future::poll_fn;
use std::io;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};
use std::time::{Duration, SystemTime};

use corr_core::{Code, Error, Result, limits};
use tokio::io::AsyncReadExt;
use tokio::time::timeout;

use crate::Stream;

const DEFAULT_STALL: Duration = Duration::from_mins(1);
/// The room offered to one read: a whole TLS record.
const READ_BYTES: usize = 16 * 1024;
/// A buffer that grew beyond this is given back once it has been read.
const KEPT_BYTES: usize = 4 * READ_BYTES;

/// Reads lines and counted bytes, and writes. After an error, drop it: only what had already
/// arrived can still be read. A read may be cancelled without losing bytes; a `send` may not.
pub struct Wire<S> {
    stream: S,
    buffer: Vec<u8>,
    consumed: usize,
    stall: Duration,
    heard: SystemTime,
}

impl<S: Stream> Wire<S> {
    pub fn new(stream: S) -> Self {
        let heard = SystemTime::now();
        Self { stream, buffer: Vec::new(), consumed: 0, stall: DEFAULT_STALL, heard }
    }

    /// Sets how long a read or write may go without moving a byte. It starts at a minute.
    pub fn set_stall(&mut self, stall: Duration) {
        self.stall = stall;
    }

    /// The next line with its line end, at most `max` bytes in all.
    pub async fn line(&mut self, max: usize) -> Result<Vec<u8>> {
        let mut searched = 0;
        loop {
            let allowed = &self.unread()[..self.unread().len().min(max)];
            if let Some(end) = memchr::memchr(b'\n', &allowed[searched..]) {
                return Ok(self.take(searched + end + 1));
            }
            searched = allowed.len();
            if searched == max {
                return Err(too_much("a line", max));
            }
            self.fill().await?;
        }
    }

    /// The next `count` bytes. Memory grows with what arrives, not with what was announced.
    pub async fn exact(&mut self, count: usize) -> Result<Vec<u8>> {
        if count > limits::MESSAGE_BYTES {
            return Err(too_much("an item", limits::MESSAGE_BYTES));
        }
        while self.unread().len() < count {
            self.fill().await?;
        }
        Ok(self.take(count))
    }

    /// Writes and flushes all of `bytes`.
    pub async fn send(&mut self, mut bytes: &[u8]) -> Result<()> {
        loop {
            let step = timeout(self.stall, poll_fn(|context| self.poll_send(context, &mut bytes)));
            if step.await.map_err(|_| self.stalled())?.map_err(|error| lost(&error))? {
                return Ok(());
            }
            if self.unread().len() > limits::MESSAGE_BYTES {
                return Err(too_much("a burst of answers", limits::MESSAGE_BYTES));
            }
        }
    }

    /// Whether the connection is open and the server has said nothing unread. It never waits.
    pub fn is_quiet(&mut self) -> bool {
        self.unread().is_empty() && self.stream.is_quiet()
    }

    /// How long ago the server was last heard, by the wall clock, which counts a machine's sleep.
    /// If the clock was set back, the answer is "for ever".
    pub fn idle(&self) -> Duration {
        self.heard.elapsed().unwrap_or(Duration::MAX)
    }

    /// The stream, for STARTTLS. Bytes that follow the server's go-ahead were not protected, and
    /// must not pass for part of the encrypted session (RFC 3207, section 4.2).
    pub fn into_inner(self) -> Result<S> {
        if self.unread().is_empty() {
            return Ok(self.stream);
        }
        Err(Error::new(Code::Tls, "the server sent unencrypted data after agreeing to STARTTLS")
            .hint("The connection may be tampered with. Use the server's TLS port instead."))
    }

    /// Waits until more has arrived.
    pub(crate) async fn fill(&mut self) -> Result<()> {
        let read = timeout(self.stall, poll_fn(|context| self.poll_fill(context))).await;
        read.map_err(|_| self.stalled())?.map_err(|error| lost(&error))
    }

    fn poll_fill(&mut self, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        if self.consumed >= self.unread().len() {
            self.buffer.drain(..std::mem::take(&mut self.consumed));
        }
        self.buffer.reserve(READ_BYTES);
        if ready!(pin!(self.stream.read_buf(&mut self.buffer)).poll(context))? == 0 {
            return Poll::Ready(Err(io::ErrorKind::UnexpectedEof.into()));
        }
        self.heard = SystemTime::now();
        Poll::Ready(Ok(()))
    }

    /// Makes some progress, and says whether all is sent. A server stops reading while nobody
    /// takes its answers, so a blocked write reads instead.
    fn poll_send(&mut self, context: &mut Context<'_>, rest: &mut &[u8]) -> Poll<io::Result<bool>> {
        let stream = Pin::new(&mut self.stream);
        if rest.is_empty() {
            if stream.poll_flush(context)?.is_ready() {
                return Poll::Ready(Ok(true));
            }
        } else if let Poll::Ready(written) = stream.poll_write(context, rest)? {
            *rest = &rest[written..];
            let moved = (written > 0).then_some(false);
            return Poll::Ready(moved.ok_or_else(|| io::ErrorKind::WriteZero.into()));
        }
        self.poll_fill(context).map_ok(|()| false)
    }

    fn unread(&self) -> &[u8] {
        &self.buffer[self.consumed..]
    }

    fn take(&mut self, count: usize) -> Vec<u8> {
        let (start, end) = (self.consumed, self.consumed + count);
        if self.buffer.capacity() <= KEPT_BYTES || self.buffer.len() - end > end {
            self.consumed = end;
            return self.buffer[start..end].to_vec();
        }
        // The large buffer leaves with the caller, which spares a big message a second copy.
        let rest = self.buffer.split_off(end);
        let mut taken = std::mem::replace(&mut self.buffer, rest);
        self.consumed = 0;
        taken.drain(..start);
        taken.shrink_to_fit();
        taken
    }

    fn stalled(&self) -> Error {
        Error::new(Code::Network, format!("the server did not answer for {:?}", self.stall))
            .hint(TRY_AGAIN)
    }
}

const TRY_AGAIN: &str = "Check the network, then try again.";

fn lost(error: &io::Error) -> Error {
    let message = match error.kind() {
        io::ErrorKind::UnexpectedEof => "the server closed the connection".to_owned(),
        _ => format!("the connection to the server broke: {error}"),
    };
    Error::new(Code::Network, message).hint(TRY_AGAIN)
}

fn too_much(what: &str, most: usize) -> Error {
    Error::new(Code::Limit, format!("the server sent {what} of more than {most} bytes"))
        .hint("Ask for less at a time, or check that the port is the right one.")
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncWriteExt;
    use tokio::net::TcpListener;

    use super::*;
    use crate::Plain;

    async fn pair() -> (Wire<Plain>, Plain) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let client = Plain::connect(listener.local_addr().unwrap()).await.unwrap();
        (Wire::new(client), listener.accept().await.unwrap().0)
    }

    #[tokio::test]
    async fn lines_and_literals_are_framed_and_bounded() {
        let (mut wire, mut server) = pair().await;
        server.write_all(b"one\r\na\nbtwo\r\n").await.unwrap();
        assert_eq!(wire.line(5).await.unwrap(), b"one\r\n");
        assert_eq!(wire.exact(3).await.unwrap(), b"a\nb");
        assert_eq!(wire.line(4).await.unwrap_err().code, Code::Limit);
        assert_eq!(wire.exact(usize::MAX).await.unwrap_err().code, Code::Limit);
        drop(server);
        assert_eq!(wire.exact(6).await.unwrap_err().code, Code::Network);
    }

    #[tokio::test]
    async fn a_pipeline_that_fills_both_directions_goes_through_and_leaves_no_large_buffer() {
        let (mut wire, mut server) = pair().await;
        tokio::spawn(async move {
            let (mut incoming, mut outgoing) = server.split();
            tokio::io::copy(&mut incoming, &mut outgoing).await
        });
        let block: Vec<u8> = (0..=250).cycle().take(100_003).collect();
        wire.send(&block.repeat(300)).await.unwrap();
        for _ in 0..300 {
            assert!(wire.exact(block.len()).await.unwrap() == block);
        }
        assert!(wire.buffer.capacity() <= KEPT_BYTES);
    }

    #[tokio::test]
    async fn a_silent_server_stalls_reads_and_writes() {
        let (mut wire, _server) = pair().await;
        wire.set_stall(Duration::from_millis(20));
        assert!(wire.line(10).await.unwrap_err().message.contains("did not answer"));
        assert!(
            wire.send(&vec![0; 64 << 20]).await.unwrap_err().message.contains("did not answer")
        );
    }

    #[tokio::test]
    async fn unread_bytes_and_a_close_end_the_quiet() {
        let (mut wire, mut server) = pair().await;
        assert!(wire.is_quiet());
        server.write_all(b"a\n").await.unwrap();
        wire.stream.peek(&mut [0]).await.unwrap();
        assert!(!wire.is_quiet());
        wire.line(2).await.unwrap();
        assert!(wire.is_quiet());
        drop(server);
        wire.stream.peek(&mut [0]).await.unwrap();
        assert!(!wire.is_quiet());
    }

    #[tokio::test]
    async fn bytes_behind_the_starttls_answer_are_refused() {
        let (mut wire, mut server) = pair().await;
        server.write_all(b"220 Go\r\n250 Injected\r\n").await.unwrap();
        wire.line(100).await.unwrap();
        assert_eq!(wire.into_inner().unwrap_err().code, Code::Tls);
    }
}
