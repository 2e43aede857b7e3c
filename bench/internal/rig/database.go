package rig

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// SlowCommits are the settings that make each flush of the log take 2 ms more,
// as on a network disk or with a synchronous standby.
var SlowCommits = []string{"commit_delay = 2000", "commit_siblings = 0"}

// Database is one database on the rig's server.
type Database struct {
	URL  string
	Pool *pgxpool.Pool
}

// Close closes the pool. The database stays until its name is used again.
func (d *Database) Close() { d.Pool.Close() }

// Exec runs statements one by one, up to the first that fails.
func (d *Database) Exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := d.Pool.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// Count returns the number that a query gives.
func (d *Database) Count(ctx context.Context, query string, args ...any) (n int, err error) {
	err = d.Pool.QueryRow(ctx, query, args...).Scan(&n)
	return n, err
}

// Fresh returns an empty database with settings such as [SlowCommits]. It
// replaces the last one, so no run pays for vacuuming or flushing another's rows.
func (r *Rig) Fresh(ctx context.Context, settings ...string) (*Database, error) {
	return r.create(ctx, "fresh", settings)
}

func (r *Rig) create(ctx context.Context, name string, settings []string) (*Database, error) {
	statements := []string{"DROP DATABASE IF EXISTS " + name + " WITH (FORCE)", "CREATE DATABASE " + name}
	for _, setting := range settings {
		statements = append(statements, "ALTER DATABASE "+name+" SET "+setting)
	}
	if err := (&Database{Pool: r.admin}).Exec(ctx, append(statements, "CHECKPOINT")...); err != nil {
		return nil, err
	}
	return r.open(ctx, name)
}

func (r *Rig) open(ctx context.Context, name string) (*Database, error) {
	pool, err := pgxpool.New(ctx, r.server.URL(name))
	return &Database{URL: r.server.URL(name), Pool: pool}, err
}

// Kept returns the named database if an earlier run finished filling it at the
// same version, a plain word. Otherwise it makes it anew and calls fill.
func (r *Rig) Kept(ctx context.Context, name, version string, fill func(*Database) error) (*Database, error) {
	err := r.admin.QueryRow(ctx, `SELECT FROM pg_database WHERE datname = $1 AND shobj_description(oid, 'pg_database') = $2`, name, version).Scan()
	if err == nil {
		return r.open(ctx, name)
	} else if !errors.Is(err, pgx.ErrNoRows) {
		return nil, err
	}
	db, err := r.create(ctx, name, nil)
	if err != nil {
		return nil, err
	}
	if err = fill(db); err == nil {
		err = db.Exec(ctx, "COMMENT ON DATABASE "+name+" IS '"+version+"'")
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}
