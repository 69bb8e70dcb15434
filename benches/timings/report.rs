//! Times things with criterion, and prints the ratios that the project holds itself to.

use std::{
    cell::Cell,
    collections::HashMap,
    hint::black_box,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use criterion::Criterion;

pub enum Target {
    AtMost(f64),
    #[cfg_attr(not(feature = "cedar-benchmark"), expect(dead_code))]
    AtLeast(f64),
    /// Worth knowing, with no bound set.
    None,
}

pub struct Bench {
    criterion: Criterion,
    /// The median time of each benchmark that ran, in seconds.
    medians: HashMap<String, f64>,
    rows: Vec<(String, Target, f64)>,
}

impl Bench {
    pub fn new() -> Self {
        let criterion = Criterion::default().warm_up_time(Duration::from_millis(300));
        let criterion =
            criterion.measurement_time(Duration::from_secs(1)).sample_size(20).nresamples(2_000);
        Self {
            criterion: criterion.configure_from_args(),
            medians: HashMap::new(),
            rows: Vec::new(),
        }
    }

    /// Whether the command line's filter lets `name` run, so that costly set-up can be skipped.
    pub fn wants(&self, name: &str) -> bool {
        let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
        filter.is_none_or(|filter| {
            filter.split('|').any(|part| part.starts_with(name) || name.contains(part))
        })
    }

    pub fn time<T>(&mut self, name: &str, mut work: impl FnMut() -> T) {
        let mut samples = Vec::new();
        self.criterion.bench_function(name, |bencher| {
            bencher.iter_custom(|rounds| {
                let started = Instant::now();
                (0..rounds).for_each(|_| drop(black_box(work())));
                let took = started.elapsed();
                samples.push(took.as_secs_f64() / rounds as f64);
                took
            });
        });
        // The earlier samples are the warm-up.
        let mut samples = samples.split_off(samples.len().saturating_sub(20));
        samples.sort_by(f64::total_cmp);
        self.medians.extend(samples.get(samples.len() / 2).map(|median| (name.into(), *median)));
    }

    /// Times `work` on each of `inputs` in turn.
    pub fn time_each<I, T>(&mut self, name: &str, inputs: &[I], mut work: impl FnMut(&I) -> T) {
        let next = Cell::new(0);
        self.time(name, || {
            let index =
                next.replace(if next.get() + 1 == inputs.len() { 0 } else { next.get() + 1 });
            work(black_box(&inputs[index]))
        });
    }

    /// Times a process from start to exit, and checks its exit code.
    pub fn time_process(&mut self, name: &str, code: i32, mut command: impl FnMut() -> Command) {
        self.time(name, || {
            let status = command().stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
            assert_eq!(status.code(), Some(code), "{name}");
        });
    }

    /// Reports how many times as long `name` took as `base`, if both ran.
    pub fn ratio(&mut self, name: &str, base: &str, target: Target) {
        if let (Some(time), Some(base_time)) = (self.medians.get(name), self.medians.get(base)) {
            let show = |seconds: &f64| format!("{:.2?}", Duration::from_secs_f64(*seconds));
            self.figure(
                &format!("{name} ({}) / {base} ({})", show(time), show(base_time)),
                time / base_time,
                target,
            );
        }
    }

    /// Reports a measured figure that is not a ratio of times.
    pub fn figure(&mut self, label: &str, value: f64, target: Target) {
        self.rows.push((label.into(), target, value));
    }

    pub fn report(self) {
        println!("\n| measure | result | target |\n| --- | --- | --- |");
        for (label, target, value) in self.rows {
            let missed = |is_met| if is_met { "" } else { ", MISSED" };
            let target = match target {
                Target::AtMost(most) => format!("at most {most}{}", missed(value <= most)),
                Target::AtLeast(least) => format!("at least {least}{}", missed(value >= least)),
                Target::None => String::new(),
            };
            println!("| {label} | {value:.2} | {target} |");
        }
    }
}
