package wide

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/intray-go/intray/bench/internal/load"
	"github.com/intray-go/intray/bench/internal/product"
	"github.com/intray-go/intray/bench/internal/report"
	"github.com/intray-go/intray/bench/internal/rig"
)

// commitLock shows what a post costs a host's transaction, and how much of that
// is the lock under which transactions that notified commit one at a time.
func commitLock(ctx context.Context, r *rig.Rig) error {
	for _, disk := range []struct {
		name     string
		settings []string
	}{{"this disk", nil}, {"2 ms commits", rig.SlowCommits}} {
		err := withHost(ctx, r, disk.settings, func(h *host) error {
			if err := h.DB.Exec(ctx, "CREATE TABLE invoice (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, title text)"); err != nil {
				return err
			}
			return tabulate(ctx, r, "A host's transaction that inserts a row, with "+disk.name, h.transactions(ctx, r))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (h *host) transactions(ctx context.Context, r *rig.Rig) (measurements []measurement) {
	statement := func(sql string) func(pgx.Tx, int) error {
		return func(tx pgx.Tx, _ int) error {
			_, err := tx.Exec(ctx, sql)
			return err
		}
	}
	for _, ending := range []struct {
		name  string
		items int
		do    func(tx pgx.Tx, user int) error
	}{
		{"and SELECT 1", 0, statement("SELECT 1")},
		{"and a bare NOTIFY", 0, statement("NOTIFY bench")},
		{"and a post", 1, func(tx pgx.Tx, user int) error {
			_, err := h.plugin.WithTx(tx).Post(ctx, notice, product.User(user))
			return err
		}},
	} {
		op := func(t *load.Turn) error {
			return pgx.BeginFunc(ctx, h.pool, func(tx pgx.Tx) error {
				if _, err := tx.Exec(ctx, "INSERT INTO invoice (title) VALUES ($1)", product.Title); err != nil {
					return err
				}
				return ending.do(tx, product.Scatter(t.N, r.N(users)))
			})
		}
		clients := r.N(hostConnections)
		measurements = append(measurements,
			measurement{ending.name + ", one client: ms", load.Result.Median, h.onEmptyTable(ctx, 1, ending.items, op)},
			measurement{report.Text("%s, %d clients: commits a second", ending.name, clients), load.Result.Rate, h.onEmptyTable(ctx, clients, ending.items, op)})
	}
	return measurements
}
