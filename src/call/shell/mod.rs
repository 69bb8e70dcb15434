//! What a Bash command would run, read and write, going by its text.
