//! Unary load, made the same way for every server.

use std::{
    hint,
    net::SocketAddr,
    thread,
    time::{Duration, Instant},
};

use crate::{Result, Script, protocol::Protocol};

const PACE: Duration = Duration::from_micros(500);

fn encode_all(script: &Script, protocol: Protocol) -> Vec<Vec<u8>> {
    script.calls.iter().map(|call| protocol.encode(call)).collect()
}

pub fn saturate(script: &Script, protocol: Protocol, address: SocketAddr) -> Result<()> {
    let bodies = encode_all(script, protocol);
    let (connections, depth) = protocol.concurrency();
    let load_one_connection = || {
        let mut transport = protocol.connect(address)?;
        let mut in_flight = 0;
        loop {
            while in_flight < depth
                && let Some(index) = script.next()
            {
                transport.send(index, &bodies[index]);
                in_flight += 1;
            }
            if in_flight == 0 {
                return Ok(());
            }
            let (index, answer) = transport.receive()?;
            protocol.check(&script.calls[index], &answer)?;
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
    let bodies = encode_all(script, protocol);
    let mut transport = protocol.connect(address)?;
    let mut latencies = Vec::new();
    let mut due = Instant::now();
    while let Some(index) = script.next() {
        due += PACE;
        // Waking from a sleep would take as long as the call.
        while Instant::now() < due {
            hint::spin_loop();
        }
        transport.send(index, &bodies[index]);
        let (_, answer) = transport.receive()?;
        latencies.push(due.elapsed());
        protocol.check(&script.calls[index], &answer)?;
    }
    latencies.sort();
    Ok(latencies[latencies.len() * 99 / 100])
}
