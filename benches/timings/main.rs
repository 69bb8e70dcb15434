//! Criterion benchmarks, followed by the ratios between them. Times drift from run to run, so only
//! ratios within one run mean much. `cargo bench -- NAME` runs those whose name holds NAME.

mod adapter;
mod analysis;
mod approval;
#[cfg(feature = "cedar-benchmark")]
mod cedar;
mod decide;
#[cfg(target_os = "linux")]
mod disk;
mod git;
mod manage;
mod paths;
mod report;
#[path = "../../tests/suite/support/scratch.rs"]
mod scratch;
mod shell;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let mut bench = report::Bench::new();
    decide::run(&mut bench);
    #[cfg(target_os = "linux")]
    disk::run(&mut bench);
    shell::run(&mut bench);
    manage::run(&mut bench);
    analysis::run(&mut bench);
    adapter::run(&mut bench);
    approval::run(&mut bench);
    git::run(&mut bench);
    bench.report();
}
