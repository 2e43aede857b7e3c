// Package seed fills intray's tables by SQL, far faster than its API could.
package seed

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/intray-go/intray/bench/internal/rig"
)

// Kept returns a database with the table's items, and a user and a past operation
// for each slot. One that an earlier run left is used again, unless the schema or
// the SQL that filled it has changed.
func (t Table) Kept(ctx context.Context, r *rig.Rig) (*rig.Database, error) {
	schema, err := describeSchema(ctx, r)
	if err != nil {
		return nil, err
	}
	version := sha256.Sum256([]byte(schema + t.insertItems() + insertOperations(t.Slots)))
	return r.Kept(ctx, fmt.Sprintf("items_%d_%d", t.Rows(), t.RowsOf(0)), fmt.Sprintf("%x", version), func(db *rig.Database) error {
		started := time.Now()
		if err := Users(ctx, r, db, t.Slots); err != nil {
			return err
		}
		if err := db.Exec(ctx, insertOperations(t.Slots)); err != nil {
			return err
		}
		if err := t.Load(ctx, db); err != nil {
			return err
		}
		fmt.Fprintf(r.Report.Progress, "loaded %d items in %s\n", t.Rows(), time.Since(started).Round(time.Second))
		return nil
	})
}

func describeSchema(ctx context.Context, r *rig.Rig) (schema string, err error) {
	db, err := r.Fresh(ctx)
	if err != nil {
		return "", err
	}
	defer db.Close()
	if err := Users(ctx, r, db, 0); err != nil {
		return "", err
	}
	err = db.Pool.QueryRow(ctx, `
		SELECT string_agg(part, ';' ORDER BY part COLLATE "C") FROM (
			SELECT pg_get_functiondef(oid) FROM pg_proc WHERE pronamespace = 'intray'::regnamespace
			UNION ALL SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'intray'::regnamespace
			UNION ALL SELECT concat(relname, reloptions, pg_get_indexdef(oid)) FROM pg_class WHERE relnamespace = 'intray'::regnamespace
			UNION ALL SELECT concat(table_name, ordinal_position, column_name, udt_name, column_default) FROM information_schema.columns WHERE table_schema = 'intray'
		) parts (part)`).Scan(&schema)
	return schema, err
}
