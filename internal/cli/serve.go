package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/alecthomas/kong"

	"github.com/intray-go/intray"
	"github.com/intray-go/intray/internal/db"
	"github.com/intray-go/intray/internal/localdb"
	"github.com/intray-go/intray/internal/metrics"
)

// stopPatience is how long requests may take to finish once the server stops.
// It is under the 30 s after which Kubernetes kills a process.
const stopPatience = 20 * time.Second

type serveCommand struct {
	serveSettings
	databaseSettings
}

func (serveCommand) Help() string {
	return "With no database URL it runs a private PostgreSQL, and its first start prints a link that signs you in. " +
		"Each setting that holds a secret can be read from a file instead, as with --database-url-file or INTRAY_DATABASE_URL_FILE.\n\n" +
		examples(
			"intray serve",
			"intray serve --database-url postgres://intray@db.example.com/app --listen :8080 --log-format json")
}

// server is one run of `serve`.
type server struct {
	*serveCommand
	term     terminal
	logger   *slog.Logger
	config   intray.Config
	listener net.Listener
	metrics  net.Listener // nil when they are off
	// fail stops the server, and makes err its result.
	fail func(err error)
}

func (c *serveCommand) Run(ctx context.Context, term terminal, parsed *kong.Context) (err error) {
	s := &server{serveCommand: c, term: term}
	if s.logger, err = c.newLogger(term.err); err != nil {
		return err
	}
	if unknown := unknownVariables(parsed.Model); len(unknown) > 0 {
		s.logger.WarnContext(ctx, "these variables are not settings, and are ignored; see `intray serve --help`", "variables", unknown)
	}
	// Listening comes first, so that a busy port is known before any slow work.
	if s.listener, err = listen("LISTEN", c.Listen); err != nil {
		return err
	}
	defer s.listener.Close()
	if c.MetricsListen != "" {
		if s.metrics, err = listen("METRICS_LISTEN", c.MetricsListen); err != nil {
			return err
		}
		defer s.metrics.Close()
	}
	if s.config, err = c.trayConfig(localURL(s.listener), s.logger); err != nil {
		return err
	}

	keepHeapFloor()
	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	s.fail = fail
	if c.private() {
		err = s.runOnPrivateDatabase(running)
	} else {
		err = s.runOn(running, c.DatabaseURL)
	}
	if ctx.Err() == nil {
		return errors.Join(context.Cause(running), err)
	} else if errors.Is(err, context.Canceled) {
		return nil // asked to stop while starting
	}
	return err
}

func (s *server) runOnPrivateDatabase(ctx context.Context) error {
	opts, err := s.privateOptions(s.logger)
	if err != nil {
		return err
	}
	postgres, err := localdb.Start(ctx, opts)
	if err != nil {
		return privateFailure(err)
	}
	var watcher sync.WaitGroup
	served := make(chan struct{})
	watcher.Go(func() {
		select {
		case <-postgres.Exited():
			s.fail(fmt.Errorf("the private database stopped; %s says why, and the next start recovers it", postgres.LogFile()))
		case <-served:
		}
	})
	err = s.runOn(ctx, postgres.URL(privateDatabase))
	close(served)
	watcher.Wait()
	s.forget(serverURLFile)
	return errors.Join(err, postgres.Stop())
}

func (s *server) runOn(ctx context.Context, databaseURL string) error {
	opened, err := s.open(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer opened.pool.Close()
	tray, err := intray.New(opened.pool, s.config)
	if err == nil {
		err = tray.Start(ctx)
	}
	if err != nil {
		return blameSetting(err)
	}
	if s.private() {
		err = s.prepareLocalUse(ctx, db.NewPool(opened.pool))
	}
	if err == nil {
		err = s.serve(ctx, tray, metrics.Handler(tray, opened.pool, s.logger))
	}
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopPatience)
	defer cancel()
	return errors.Join(err, tray.Stop(stopping))
}

// serve answers requests until ctx ends, and then lets those under way finish.
func (s *server) serve(ctx context.Context, tray *intray.Tray, metricsHandler http.Handler) error {
	var serving sync.WaitGroup
	defer serving.Wait()
	start := func(listener net.Listener, handler http.Handler) *http.Server {
		started := newHTTPServer(handler, patience, s.logger)
		serving.Go(func() {
			if err := started.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				s.fail(err)
			}
		})
		return started
	}
	if s.metrics != nil {
		defer start(s.metrics, metricsHandler).Close()
		s.logger.InfoContext(ctx, "serving metrics", "address", s.metrics.Addr().String())
	}
	api := start(s.listener, hangUpAfter(ctx, underPublicPath(s.config.PublicURL, tray.Handler())))
	defer api.Close()
	s.logger.InfoContext(ctx, "serving", "address", s.listener.Addr().String(), "url", s.config.PublicURL, "version", version())

	<-ctx.Done()
	tray.Drain()
	s.logger.InfoContext(ctx, "stopping")
	time.Sleep(s.StopDelay)
	finishing, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopPatience)
	defer cancel()
	if err := api.Shutdown(finishing); err != nil {
		return fmt.Errorf("some requests were cut short after %s: %w", stopPatience, err)
	}
	return nil
}
