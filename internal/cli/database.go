package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/intray-go/intray/internal/db"
	"github.com/intray-go/intray/internal/localdb"
	"github.com/intray-go/intray/internal/schema"
)

// privateDatabase is the database that intray uses in its private PostgreSQL.
const privateDatabase = "postgres"

// databaseSettings are embedded in every command that works on the database.
type databaseSettings struct {
	DatabaseURL     string `env:"INTRAY_DATABASE_URL" placeholder:"URL" group:"Settings" help:"PostgreSQL 15 or later (default: a private one in the data folder)."`
	DatabaseURLFile string `env:"INTRAY_DATABASE_URL_FILE" hidden:""`
	BusURL          string `env:"INTRAY_BUS_URL" placeholder:"URL" group:"Settings" help:"A direct connection to the same database, when the first goes through PgBouncer."`
	BusURLFile      string `env:"INTRAY_BUS_URL_FILE" hidden:""`
	folderSettings
	PostgresBin string `env:"INTRAY_POSTGRES_BIN" type:"path" placeholder:"DIR" group:"Settings" help:"The bin folder of the PostgreSQL to run as the private database."`
}

func (s databaseSettings) private() bool { return s.DatabaseURL == "" }

func (s databaseSettings) privateOptions(logger *slog.Logger) (localdb.Options, error) {
	if s.BusURL != "" {
		return localdb.Options{}, badSetting("BUS_URL", errors.New("it needs INTRAY_DATABASE_URL too"))
	}
	dir, err := s.inFolder(postgresFolder)
	return localdb.Options{Dir: dir, BinDir: s.PostgresBin, Logger: logger}, err
}

// database is an open pool, and the way round any pooler in front of it.
type database struct {
	pool   *pgxpool.Pool
	direct *pgx.ConnConfig
	pooled bool
}

// open connects to url, which is DatabaseURL or the private database's.
func (s databaseSettings) open(ctx context.Context, url string) (database, error) {
	config, err := parseDatabaseURL(url)
	if err != nil {
		return database{}, badSetting("DATABASE_URL", err)
	}
	direct := config.ConnConfig.Copy()
	if s.BusURL != "" {
		if direct, err = checkBusURL(ctx, s.BusURL); err != nil {
			return database{}, badSetting("BUS_URL", err)
		}
	}
	pool, pooled, err := connectPool(ctx, config)
	if err != nil {
		return database{}, badSetting("DATABASE_URL", err)
	}
	return database{pool, direct, pooled}, nil
}

// checkBusURL connects once, so that a wrong URL is blamed on its own setting.
func checkBusURL(ctx context.Context, url string) (*pgx.ConnConfig, error) {
	config, err := parseDatabaseURL(url)
	if err != nil {
		return nil, err
	}
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return nil, err
	}
	return config.ConnConfig, conn.Close(ctx)
}

// withDatabase runs work on an up-to-date database. The private one is started
// for the while, if no server is running on it.
func (s databaseSettings) withDatabase(ctx context.Context, term terminal, work func(*db.Pool) error) (err error) {
	url := s.DatabaseURL
	if s.private() {
		opts, optsErr := s.privateOptions(slog.New(slog.NewTextHandler(term.err, nil)))
		if optsErr != nil {
			return optsErr
		}
		var release func() error
		if url, release, err = localdb.Borrow(ctx, opts, privateDatabase); err != nil {
			return privateFailure(err)
		}
		defer func() { err = errors.Join(err, release()) }()
	}
	opened, err := s.open(ctx, url)
	if err != nil {
		return err
	}
	defer opened.pool.Close()
	pool := db.NewPool(opened.pool)
	// Migrating takes a session's lock, which a pooler would leave behind.
	if !schema.IsCurrent(ctx, pool) {
		if opened.pooled && s.BusURL == "" {
			return badSetting("BUS_URL", errors.New("the schema must be migrated, which a pooler such as PgBouncer cannot do safely: "+
				"set this to a direct connection to the same database"))
		}
		if err := schema.Migrate(ctx, opened.direct); err != nil {
			return err
		}
	}
	return work(pool)
}

func privateFailure(err error) error {
	if errors.Is(err, localdb.ErrInUse) {
		err = fmt.Errorf("%w; stop it or choose another folder, or give replicas one INTRAY_DATABASE_URL", err)
	}
	return badSetting("DATA_DIR", err)
}

type migrateCommand struct{ databaseSettings }

func (migrateCommand) Help() string {
	return "Every command that uses the database does this first, so it is needed only to upgrade ahead of a deploy.\n\n" +
		examples("intray migrate --database-url postgres://intray@db.example.com/app")
}

func (c *migrateCommand) Run(ctx context.Context, term terminal) error {
	return term.confirm(c.withDatabase(ctx, term, func(*db.Pool) error { return nil }), "The database is up to date.")
}
