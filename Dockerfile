FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /intray ./cmd/intray

# PostgreSQL is for the private database, which runs when no INTRAY_DATABASE_URL
# is given. Its major version is pinned, since no other can open its data.
FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates postgresql-15 \
 && rm -rf /var/lib/apt/lists/* /var/lib/postgresql/15 \
 && useradd --system --uid 10001 --create-home --home-dir /data intray
COPY --from=build /intray /usr/local/bin/intray
USER 10001
ENV INTRAY_DATA_DIR=/data INTRAY_LISTEN=:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["intray"]
CMD ["serve"]
