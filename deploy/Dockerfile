# From the repository's root: docker build -f deploy/Dockerfile -t modegate:0.2.0 .
FROM rust:1.100-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

# No shell and no package manager: the C library, root certificates and modegate.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /source/target/release/modegate /usr/local/bin/modegate
ENTRYPOINT ["/usr/local/bin/modegate"]
CMD ["serve", "--workspace=/workspace"]
