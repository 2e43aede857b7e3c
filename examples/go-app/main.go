// Command go-app is an application with its own sign-in that embeds intray.
package main

import (
	"cmp"
	"context"
	"errors"
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/intray-go/intray"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		return err
	}
	defer pool.Close()
	tray, handler, err := start(ctx, pool)
	if err != nil {
		return err
	}

	server := &http.Server{Addr: cmp.Or(os.Getenv("LISTEN"), "127.0.0.1:3000"), Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	server.RegisterOnShutdown(tray.Drain)
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	log.Printf("open http://%s", server.Addr)
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	return errors.Join(err, server.Shutdown(ctx), tray.Stop(ctx))
}

const tables = `
	CREATE TABLE IF NOT EXISTS person (id text PRIMARY KEY, permissions text[] NOT NULL);
	CREATE TABLE IF NOT EXISTS invoice (id serial PRIMARY KEY, paid boolean NOT NULL DEFAULT false);
	CREATE TABLE IF NOT EXISTS session (
		id uuid PRIMARY KEY DEFAULT gen_random_uuid(), secret_hash bytea NOT NULL UNIQUE, person text NOT NULL REFERENCES person);
	INSERT INTO person VALUES ('alice', '{}'), ('bob', '{invoice:watch}') ON CONFLICT DO NOTHING`

func start(ctx context.Context, pool *pgxpool.Pool) (*intray.Tray, http.Handler, error) {
	if _, err := pool.Exec(ctx, tables); err != nil {
		return nil, nil, err
	}
	users := accounts{pool}
	tray, err := intray.New(pool, intray.Config{Authenticator: users, Directory: users})
	if err != nil {
		return nil, nil, err
	}
	plugin, err := tray.Plugin("billing")
	if err != nil {
		return nil, nil, err
	}
	pages := site{users, billing{pool, plugin}, tray}

	mux := http.NewServeMux()
	mux.Handle("/intray/", http.StripPrefix("/intray", tray.Handler()))
	mux.Handle("/", http.NewCrossOriginProtection().Handler(pages.handler()))
	return tray, mux, tray.Start(ctx)
}
