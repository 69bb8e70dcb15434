//! Just enough HTTP to load a server with small, varied requests.
//!
//! A library client costs more a call than an empty tonic server, so on one core it cannot saturate one,
//! and h2load repeats a single body.

use std::{
    io::{BufRead, BufReader, Read, Write},
    mem,
    net::{SocketAddr, TcpStream},
    time::Duration,
};

use foldhash::HashMap;

use crate::Result;

pub trait Transport {
    /// Queues a request, to go out when `receive` has to wait.
    fn send(&mut self, tag: usize, body: &[u8]);
    /// The next answer, with its request's tag.
    fn receive(&mut self) -> Result<(usize, Vec<u8>)>;
}

struct Socket {
    input: BufReader<TcpStream>,
    output: Vec<u8>,
}

impl Socket {
    fn connect(address: SocketAddr) -> Result<Self> {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(Duration::from_secs(20)))?;
        Ok(Self { input: BufReader::with_capacity(1 << 16, stream), output: Vec::new() })
    }

    fn flush(&mut self) -> Result<()> {
        self.input.get_mut().write_all(&self.output)?;
        self.output.clear();
        Ok(())
    }

    fn read(&mut self, length: usize) -> Result<Vec<u8>> {
        if self.input.buffer().len() < length {
            self.flush()?;
        }
        let mut bytes = vec![0; length];
        self.input.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

/// POSTs JSON, one request at a time.
pub struct Http1 {
    socket: Socket,
    path: &'static str,
    tag: usize,
}

impl Http1 {
    pub fn connect(address: SocketAddr, path: &'static str) -> Result<Self> {
        Ok(Self { socket: Socket::connect(address)?, path, tag: 0 })
    }
}

impl Transport for Http1 {
    fn send(&mut self, tag: usize, body: &[u8]) {
        let head = format!(
            "POST {} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n",
            self.path,
            body.len()
        );
        self.socket.output.extend(head.as_bytes());
        self.socket.output.extend(body);
        self.tag = tag;
    }

    fn receive(&mut self) -> Result<(usize, Vec<u8>)> {
        self.socket.flush()?;
        let mut head = String::new();
        while self.socket.input.read_line(&mut head)? > "\r\n".len() {}
        let length = head.lines().find_map(|line| line.strip_prefix("Content-Length: "));
        match length {
            Some(length) if head.starts_with("HTTP/1.1 200") => {
                Ok((self.tag, self.socket.read(length.parse()?)?))
            }
            _ => Err(format!("the request failed: {head:?}").into()),
        }
    }
}

const DATA: u8 = 0;
const HEADERS: u8 = 1;
const RESET: u8 = 3;
const SETTINGS: u8 = 4;
const PING: u8 = 6;
const GO_AWAY: u8 = 7;
const WINDOW_UPDATE: u8 = 8;
const END_STREAM: u8 = 1;
const ACK: u8 = 1;
const END_HEADERS: u8 = 4;
/// A compression flag and a length come before each gRPC message.
const MESSAGE_PREFIX: usize = 5;
const WINDOW: u32 = 1 << 30;
/// `POST`, `http`, and the four headers that the first request put in the server's HPACK table.
const LATER_HEADERS: [u8; 6] = [0x83, 0x86, 0xc1, 0xc0, 0xbf, 0xbe];

/// Unary gRPC calls. All in flight together must fit the server's window, which is not tracked.
pub struct Grpc {
    socket: Socket,
    first_headers: Vec<u8>,
    next_stream: u32,
    in_flight: HashMap<u32, (usize, Vec<u8>)>,
    window_used: u32,
}

impl Grpc {
    pub fn connect(address: SocketAddr, path: &str) -> Result<Self> {
        let mut first_headers = LATER_HEADERS[..2].to_vec();
        let fixed =
            [(":authority", "localhost"), ("content-type", "application/grpc"), ("te", "trailers")];
        for (name, value) in [(":path", path)].into_iter().chain(fixed) {
            first_headers.extend(
                [
                    &[0x40, name.len() as u8],
                    name.as_bytes(),
                    &[value.len() as u8],
                    value.as_bytes(),
                ]
                .concat(),
            );
        }
        let socket = Socket::connect(address)?;
        let mut grpc = Self {
            socket,
            first_headers,
            next_stream: 1,
            in_flight: HashMap::default(),
            window_used: 0,
        };
        grpc.socket.output.extend(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");
        grpc.frame(SETTINGS, 0, 0, &[]);
        grpc.frame(WINDOW_UPDATE, 0, 0, &[&WINDOW.to_be_bytes()]);
        Ok(grpc)
    }

    fn frame(&mut self, kind: u8, flags: u8, stream: u32, parts: &[&[u8]]) {
        let length = parts.iter().map(|part| part.len() as u32).sum::<u32>().to_be_bytes();
        for part in [&length[1..], &[kind, flags], &stream.to_be_bytes()].iter().chain(parts) {
            self.socket.output.extend(*part);
        }
    }
}

impl Transport for Grpc {
    fn send(&mut self, tag: usize, body: &[u8]) {
        let stream = self.next_stream;
        self.next_stream += 2;
        let first = mem::take(&mut self.first_headers);
        self.frame(
            HEADERS,
            END_HEADERS,
            stream,
            &[if stream == 1 { &first } else { &LATER_HEADERS }],
        );
        self.frame(DATA, END_STREAM, stream, &[&[0], &(body.len() as u32).to_be_bytes(), body]);
        self.in_flight.insert(stream, (tag, Vec::new()));
    }

    fn receive(&mut self) -> Result<(usize, Vec<u8>)> {
        loop {
            let head = self.socket.read(9)?;
            let length = u32::from_be_bytes([0, head[0], head[1], head[2]]);
            let (kind, flags, stream) =
                (head[3], head[4], u32::from_be_bytes(head[5..].try_into()?));
            let payload = self.socket.read(length as usize)?;
            match kind {
                DATA => {
                    self.in_flight
                        .get_mut(&stream)
                        .ok_or("data on a closed stream")?
                        .1
                        .extend(payload);
                    self.window_used += length;
                    if self.window_used > WINDOW / 2 {
                        let used = mem::take(&mut self.window_used);
                        self.frame(WINDOW_UPDATE, 0, 0, &[&used.to_be_bytes()]);
                    }
                }
                HEADERS if flags & END_STREAM != 0 => {
                    let (tag, mut message) =
                        self.in_flight.remove(&stream).ok_or("a stream ended twice")?;
                    // A unary call that fails has no message, which spares us decoding its trailers.
                    if message.len() < MESSAGE_PREFIX {
                        return Err("a call failed".into());
                    }
                    message.drain(..MESSAGE_PREFIX);
                    return Ok((tag, message));
                }
                SETTINGS if flags & ACK == 0 => self.frame(SETTINGS, ACK, 0, &[]),
                PING if flags & ACK == 0 => self.frame(PING, ACK, 0, &[&payload]),
                RESET if self.in_flight.contains_key(&stream) => {
                    return Err("the server reset a call".into());
                }
                GO_AWAY => return Err("the server closed the connection".into()),
                _ => {}
            }
        }
    }
}
