package access

import "context"

// Querier runs SQL on a pool, a pgx transaction or a database/sql transaction.
//
// Whatever the driver, arguments may be strings, numbers, booleans, times,
// []byte, []string, []int64 or []bool. Scan into the same types, but for the
// last three: not every database/sql driver can read an array.
type Querier interface {
	// Exec runs a statement and returns how many rows it changed.
	Exec(ctx context.Context, sql string, args ...any) (int64, error)
	// Query runs a statement whose rows the caller must close.
	Query(ctx context.Context, sql string, args ...any) (Rows, error)
	// QueryRow runs a statement for its first row. If there is none, Scan
	// returns an error that matches sql.ErrNoRows.
	QueryRow(ctx context.Context, sql string, args ...any) Row
}

// Row is one row of a result.
type Row interface {
	// Scan copies the row's columns into dest.
	Scan(dest ...any) error
}

// Rows is a result that is read a row at a time.
type Rows interface {
	Row
	// Next moves to the next row, and reports whether there is one.
	Next() bool
	// Err returns the error that ended the rows early, if any.
	Err() error
	// Close frees the connection. It may be called twice.
	Close()
}
