//! Commands, against real Bash and everyday use.
