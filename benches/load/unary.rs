//! Unary load, made the same way for every server.

use std::{
    borrow::Cow,
    hint,
    net::SocketAddr,
    thread,
    time::{Duration, Instant},
};

use crate::{Call, Result, Script, protocol::Protocol};

const PACE: Duration = Duration::from_micros(500);

/// Requests that repeat are encoded once.
struct Bodies<'a> {
    script: &'a Script,
    protocol: Protocol,
    repeated: Vec<Vec<u8>>,
}

impl<'a> Bodies<'a> {
    fn new(script: &'a Script, protocol: Protocol) -> Self {
        let repeated = script.calls.iter().map(|call| protocol.encode(call)).collect();
        Self { script, protocol, repeated }
    }

    fn get(&self, number: usize) -> Cow<'_, [u8]> {
        let call = self.script.call(number);
        match self.script.unseen_path(number) {
            Some(path) => self.protocol.encode(&Call { path, ..call.clone() }).into(),
            None => self.repeated[number % self.repeated.len()].as_slice().into(),
        }
    }
}

pub fn saturate(script: &Script, protocol: Protocol, address: SocketAddr) -> Result<()> {
    let bodies = Bodies::new(script, protocol);
    let (connections, depth) = protocol.concurrency();
    let load_one_connection = || {
        let mut transport = protocol.connect(address)?;
        let mut in_flight = 0;
        loop {
            while in_flight < depth
                && let Some(number) = script.next()
            {
                transport.send(number, &bodies.get(number));
                in_flight += 1;
            }
            if in_flight == 0 {
                return Ok(());
            }
            let (number, answer) = transport.receive()?;
            protocol.check(script.call(number), &answer)?;
            in_flight -= 1;
        }
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..connections).map(|_| scope.spawn(load_one_connection)).collect();
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().map_err(|_| "a load thread panicked")?)
    })
}

/// The 99th percentile, counted from when each call was due, so that a pause delays all that it should.
pub fn pace(script: &Script, protocol: Protocol, address: SocketAddr) -> Result<Duration> {
    let bodies = Bodies::new(script, protocol);
    let mut transport = protocol.connect(address)?;
    let mut latencies = Vec::new();
    let mut due = Instant::now();
    while let Some(number) = script.next() {
        due += PACE;
        // Waking from a sleep would take as long as the call.
        while Instant::now() < due {
            hint::spin_loop();
        }
        transport.send(number, &bodies.get(number));
        let (_, answer) = transport.receive()?;
        latencies.push(due.elapsed());
        protocol.check(script.call(number), &answer)?;
    }
    latencies.sort();
    Ok(latencies[latencies.len() * 99 / 100])
}
