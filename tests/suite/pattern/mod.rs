mod globs;
pub mod random;
pub mod regexes;
