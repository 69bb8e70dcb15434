//! The fuzzer's properties, on a few thousand seeded mutations of its seeds.

#[path = "../../../fuzz/targets.rs"]
mod targets;

#[test]
fn every_parser_keeps_its_properties_on_spliced_input() {
    for target in &targets::TARGETS {
        let (seeds, mut rng) = ((target.seeds)(), fastrand::Rng::with_seed(1));
        for _ in 0..1_000 {
            let mut input = rng.choice(&seeds).unwrap().clone().into_bytes();
            for _ in 0..rng.usize(1..4) {
                let mut part_of = |bytes: &[u8]| {
                    let start = rng.usize(..=bytes.len());
                    start..bytes.len().min(start + rng.usize(..12))
                };
                let donor = seeds[input.len() % seeds.len()].as_bytes();
                input.splice(part_of(&input), donor[part_of(donor)].iter().copied());
            }
            let fed = std::panic::catch_unwind(|| (target.feed)(&input));
            assert!(fed.is_ok(), "{}: {}", target.name, input.escape_ascii());
        }
    }
}
