package intray

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgxpool"
)

const hostTimeout = 5 * time.Second

// directConnector makes the connections that need a session of their own.
type directConnector struct {
	base *pgx.ConnConfig
	// The pool's hook, by which a host may supply short-lived passwords.
	beforeConnect func(context.Context, *pgx.ConnConfig) error
}

func newDirectConnector(pool *pgxpool.Pool, busURL string) (directConnector, error) {
	d := directConnector{pool.Config().ConnConfig, pool.Config().BeforeConnect}
	if busURL = strings.TrimSpace(busURL); busURL != "" {
		parsed, err := pgxpool.ParseConfig(busURL)
		if err != nil { // its text may hold the password
			return d, &SettingError{"BusURL", errors.New("it must be a PostgreSQL URL, such as postgres://user:password@host/database")}
		}
		d.base = parsed.ConnConfig
	}
	// Without a limit, a host that has gone silent would keep the next from being tried.
	d.base.ConnectTimeout = cmp.Or(d.base.ConnectTimeout, hostTimeout)
	return d, nil
}

func (d directConnector) config(ctx context.Context) (*pgx.ConnConfig, error) {
	config := d.base.Copy()
	if d.beforeConnect != nil {
		if err := d.beforeConnect(ctx, config); err != nil {
			return nil, err
		}
	}
	// The host's hooks would take our notifications, or cancel each wait on the server.
	config.OnNotification, config.Tracer = nil, nil
	config.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.DeadlineContextWatcherHandler{Conn: conn.Conn()}
	}
	if config.ValidateConnect == nil { // of several hosts, only the primary lets us listen
		config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	config.RuntimeParams["application_name"] = "intray bus"
	return config, nil
}

func (d directConnector) connect(ctx context.Context) (*pgx.Conn, error) {
	config, err := d.config(ctx)
	if err != nil {
		return nil, err
	}
	return pgx.ConnectConfig(ctx, config)
}
