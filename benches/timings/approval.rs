//! What approvals add to a call, with an empty store and a full one.

use modegate::approval::{Response, Store};
use modegate::call::Call;
use modegate::engine::{audit::Via, respond};

use crate::report::{Bench, Target};
use crate::scratch::Scratch;

const MODES: &str = "customModes:
  - {slug: dev, name: Dev, roleDefinition: You develop., groups: [[edit, {ask: [auth/]}]]}";

pub fn run(bench: &mut Bench) {
    if !bench.wants("approval/") {
        return;
    }
    for (size, others) in [("empty", 0), ("full", 255)] {
        let scratch = Scratch::with_modes(MODES);
        let engine = scratch.engine();
        let plain = Call::new("dev", "write_to_file", "auth/login.rs");
        let asking = Call { request_approval: true, ..plain };
        for other in 0..others {
            engine.authorize(&Call { path: &format!("auth/{other}.rs"), ..asking });
        }
        let name = |job: &str| format!("approval/{job}, {size}");
        bench.time(&name("judge"), || engine.judge(&plain).answer);
        bench.time(&name("ask"), || engine.authorize(&plain));
        bench.time(&name("wait"), || engine.authorize(&asking));
        bench.time(&name("list"), || Store::of(engine.options()).unwrap().list().unwrap());
        let id = engine.authorize(&asking).approval_id.unwrap();
        bench.time(&name("approve"), || {
            respond(engine.options(), &id, Response::ApproveOnce, Via::Terminal).unwrap()
        });
        bench.ratio(&name("ask"), &name("judge"), Target::None);
    }
    for job in ["ask", "wait", "list", "approve"] {
        bench.ratio(
            &format!("approval/{job}, full"),
            &format!("approval/{job}, empty"),
            Target::None,
        );
    }
}
