package main

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/intray-go/intray"
	"github.com/intray-go/intray/inbox"
)

// billing is a plugin: it can post under its own name, and read no inbox.
type billing struct {
	pool    *pgxpool.Pool
	notices *intray.Plugin
}

// addInvoice stores an invoice and tells the bookkeepers: both, or neither.
func (b billing) addInvoice(ctx context.Context) error {
	return pgx.BeginFunc(ctx, b.pool, func(tx pgx.Tx) error {
		var id int
		if err := tx.QueryRow(ctx, "INSERT INTO invoice DEFAULT VALUES RETURNING id").Scan(&id); err != nil {
			return err
		}
		notice := inbox.Notice{Title: fmt.Sprintf("Invoice %d is due", id), Link: fmt.Sprintf("/invoices/%d", id), DedupeKey: keyOf(id)}
		_, err := b.notices.WithTx(tx).PostToHolders(ctx, notice, "invoice:watch", "")
		return err
	})
}

// pay settles an invoice, and with it the item of everyone who was told.
func (b billing) pay(ctx context.Context, id int, user string) error {
	return pgx.BeginFunc(ctx, b.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "UPDATE invoice SET paid = true WHERE id = $1", id); err != nil {
			return err
		}
		_, err := b.notices.WithTx(tx).Resolve(ctx, keyOf(id), fmt.Sprintf("Invoice %d was paid by %s", id, user))
		return err
	})
}

func keyOf(invoice int) string { return fmt.Sprintf("invoice:%d", invoice) }
