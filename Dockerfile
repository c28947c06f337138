FROM node:22-bookworm-slim AS node

FROM rust:1.95-bookworm AS build
# The pages are built with the binary, and into it.
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules /usr/local/lib/node_modules
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && install --directory --owner 65532 --group 65532 /var/lib/countersign
COPY --from=build /source/target/release/countersign /usr/local/bin/
USER 65532:65532
ENV LISTEN_ADDRESS=0.0.0.0:3001
EXPOSE 3001
ENTRYPOINT ["countersign"]
CMD ["api"]
