package wide

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/intray-go/intray/bench/internal/load"
	"github.com/intray-go/intray/bench/internal/product"
	"github.com/intray-go/intray/bench/internal/seed"
	"github.com/intray-go/intray/bench/internal/wire"
)

// operation is a row of a table. It leaves the database as it found it.
type operation struct {
	name string
	do   func(context.Context, visit) error
	// rewritesAll makes a round one turn for the heavy user, and a vacuum.
	rewritesAll bool
	// noInbox means that it has nothing to do with any one user's items.
	noInbox bool
}

// visit is one turn of one user, and an item of theirs.
type visit struct {
	subject
	turn           *load.Turn
	slot, user, id int
}

func (s subject) visit(t *load.Turn, n int) visit {
	slot := product.Scatter(n, s.table.Slots)
	if s.heavy {
		slot -= slot % s.table.Stride
	} else if s.table.Owner(slot) == 0 {
		slot = 1
	}
	return visit{s, t, slot, s.table.Owner(slot), s.table.ID(slot, n%seed.ItemsEach)}
}

// timed makes the call, and nothing else counts in the turn's time. A user whom
// the replica has not seen lately costs it a look-up, and a large table has more
// of those; an untimed call that reads no item keeps that out of the comparison.
func (v visit) timed(call wire.Call) error {
	if err := v.Do(v.turn, product.Ask(product.JWT(v.user), "GET /me", "", `"grants"`, 1)); err != nil {
		return err
	}
	v.turn.Start = time.Now()
	err := v.Do(v.turn, call)
	v.turn.End = time.Now()
	return err
}

func (v visit) ask(route, body, mark string, times int) error {
	return v.timed(product.Ask(product.JWT(v.user), route, body, mark, times))
}

func (v visit) restore(ctx context.Context) error { return v.table.Restore(ctx, v.DB, v.id) }

// countCall is for a user with [seed.ItemsEach] unread items or more.
func countCall(user int) wire.Call {
	return product.Ask(product.JWT(user), "GET /inbox/count", "", `"unread":100,`, 1)
}

// listWith expects a full page, or an empty one.
func listWith(name, query string, full bool) operation {
	return operation{name: name, do: func(_ context.Context, v visit) error {
		if full {
			return v.ask("GET /inbox?"+query, "", product.Title, product.PageSize)
		}
		return v.ask("GET /inbox?"+query, "", `"items":[]`, 1)
	}}
}

var (
	firstPage = operation{name: "list, first page", do: func(_ context.Context, v visit) error { return v.timed(v.Page(v.user)) }}
	deepPage  = operation{name: "list, three quarters of the way down", do: func(_ context.Context, v visit) error {
		return v.ask(fmt.Sprint("GET /inbox?before=", v.table.ID(v.slot, seed.ItemsEach/4)), "", product.Title, product.PageSize)
	}}
	count = operation{name: "count", do: func(_ context.Context, v visit) error { return v.timed(countCall(v.user)) }}
	read  = operation{name: "read", do: func(ctx context.Context, v visit) error {
		return errors.Join(v.ask("POST /inbox/read", fmt.Sprintf(`{"ids":["%d"]}`, v.id), `"updated":1}`, 1), v.restore(ctx))
	}}
	remove = operation{name: "delete", do: func(ctx context.Context, v visit) error {
		return errors.Join(v.ask(fmt.Sprint("DELETE /inbox/", v.id), "", "", 0), v.restore(ctx))
	}}
	resolve = operation{name: "resolve", do: func(ctx context.Context, v visit) error {
		call := v.AsSource("POST /notices/resolve", fmt.Sprintf(`{"dedupeKey":%q}`, seed.Key(v.id)), `"resolved":1}`)
		return errors.Join(v.timed(call), v.restore(ctx))
	}}
	readAll = operation{name: "read all", rewritesAll: true, do: func(ctx context.Context, v visit) error {
		err := v.ask("POST /inbox/read", `{"all":true}`, fmt.Sprintf(`"updated":%d}`, v.table.RowsOf(v.user)), 1)
		return errors.Join(err, seed.RestoreUnread(ctx, v.DB, v.user))
	}}
	holders = operation{name: "post to 5 holders, among a user for each 100 rows", noInbox: true, do: func(_ context.Context, v visit) error {
		to := fmt.Sprintf(`"holders":{"permission":%q,"clusterId":%q}`, seed.Permission, seed.Cluster)
		err := v.timed(v.PostTo(to, product.Title, "holders", seed.Approvers))
		return errors.Join(err, v.Do(v.turn, v.AsSource("POST /notices/withdraw", `{"dedupeKey":"holders"}`, `"withdrawn"`)))
	}}
	toDecide = operation{name: "20 operations to decide, among a past one for each 100 rows", noInbox: true, do: func(_ context.Context, v visit) error {
		v.user = seed.FirstApprover
		return v.ask(listDecidable, "", `"canDecide":true`, product.PageSize)
	}}
)
