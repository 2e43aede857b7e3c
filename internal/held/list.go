package held

import (
	"cmp"
	"context"
	"math"
	"strconv"

	"github.com/intray-go/intray/access"
	"github.com/intray-go/intray/approval"
	"github.com/intray-go/intray/internal/check"
	"github.com/intray-go/intray/internal/db"
	"github.com/intray-go/intray/problem"
)

const (
	defaultLimit = 20
	maxLimit     = 100
)

// Query picks a page of operations.
type Query struct {
	Scope   string         `query:"scope" enum:"mine,decidable,all" doc:"mine (the default): opened or requested by the caller. decidable: waiting for their vote. all: where they hold operation:audit."`
	State   approval.State `query:"state"`
	Cluster string         `query:"clusterId"`
	Before  string         `query:"before" doc:"The next of the page before."`
	Limit   *int           `query:"limit" doc:"From 1 to 100; 20 if left out."`
}

// Page is some operations, newest first.
type Page struct {
	Items []approval.Operation `json:"items"`
	Next  *string              `json:"next" doc:"Pass it as before. Null on the last page."`
}

// selection is a condition on the table, which is tried with each pair of key
// and cluster as the row "wanted". An index gives each pair's newest first.
type selection struct {
	condition      string
	keys, clusters []string
}

func (s *selection) add(key, cluster string) {
	s.keys, s.clusters = append(s.keys, key), append(s.clusters, cluster)
}

// List returns a page of the operations in one of the caller's scopes.
func (s *Store) List(ctx context.Context, c Caller, query Query) (Page, error) {
	before, limit, err := query.clean()
	if err != nil {
		return Page{}, err
	}
	v := s.viewer(nil, c)
	selected, err := s.selection(ctx, v, query)
	if err != nil {
		return Page{}, err
	}
	var records []*record
	err = s.Pool.Read(ctx, func(row access.Row) error {
		r, err := s.scan(row)
		records = append(records, r)
		return err
	}, listQuery(selected.condition, query.State), selected.keys, selected.clusters, before, limit+1, query.Cluster, c.user)
	if err != nil {
		return Page{}, err
	}
	page := Page{Items: make([]approval.Operation, min(limit, len(records)))}
	if len(records) > limit {
		page.Next = new(strconv.FormatInt(records[limit-1].seq, 10))
	}
	for i := range page.Items {
		if page.Items[i], err = v.show(ctx, records[i]); err != nil {
			return Page{}, err
		}
	}
	return page, nil
}

// listQuery spells the state out, which [Query.clean] has checked, so that the
// plan can use the indexes of open operations.
func listQuery(condition string, state approval.State) string {
	if state != "" {
		condition += " AND state = '" + string(state) + "'"
	}
	return `SELECT ` + columns + ` FROM (
			SELECT newest.seq FROM (SELECT *, $6::text AS caller FROM unnest($1::text[], $2::text[]) AS pair (key, cluster)) wanted, LATERAL (
				SELECT seq FROM intray.held_operation o
				WHERE ` + condition + ` AND seq < $3::bigint AND $5::text IN ('', o.cluster)
				ORDER BY seq DESC LIMIT $4::integer) newest
			ORDER BY seq DESC LIMIT $4::integer) page,
		LATERAL (SELECT * FROM intray.held_operation WHERE seq = page.seq LIMIT 1) o ORDER BY page.seq DESC`
}

func (q *Query) clean() (before int64, limit int, err error) {
	q.Scope, q.State = cmp.Or(fold(q.Scope), "mine"), fold(q.State)
	before, limit = math.MaxInt64, *cmp.Or(q.Limit, new(defaultLimit))
	if q.Before != "" {
		before, err = strconv.ParseInt(q.Before, 10, 64)
	}
	_, announced := headlines[q.State]
	switch {
	case err != nil:
		err = problem.Invalid("before %s must be the next of an earlier page", check.Quote(q.Before))
	case limit < 1 || limit > maxLimit:
		err = problem.Invalid("limit is %d, and must be from 1 to %d", limit, maxLimit)
	case q.State != "" && q.State != approval.Executing && !announced:
		err = problem.Invalid("state %s must be held, approved, executing, succeeded, failed, outcome_unknown, rejected, cancelled, expired or refused",
			check.Quote(string(q.State)))
	}
	return before, limit, cmp.Or(err, check.OptionalID("clusterId", q.Cluster))
}

func (s *Store) selection(ctx context.Context, v viewer, query Query) (selection, error) {
	switch {
	case query.Scope == "mine" && v.user == "":
		return selection{"o.opener = wanted.key", []string{v.opener}, []string{""}}, nil
	case query.Scope == "mine": // a person is the requester of all that they open
		return selection{"o.requester = wanted.key", []string{v.user}, []string{""}}, nil
	case query.Scope != "decidable" && query.Scope != "all":
		return selection{}, problem.Invalid("scope %s must be mine, decidable or all", check.Quote(query.Scope))
	case v.user == "":
		return selection{}, problem.Forbidden("a source sees only what it opened; use scope=mine")
	case query.Scope == "all":
		return s.audited(ctx, v, query.Cluster)
	}
	return s.decidable(ctx, v)
}

const awaitsCaller = `state = 'held' AND o.permission = wanted.key AND o.cluster = wanted.cluster
	AND due_at > now() AND requester <> wanted.caller
	AND (SELECT true FROM intray.held_event WHERE operation_id = o.id AND actor = wanted.caller AND vote IS NOT NULL) IS NULL`

// decidable asks the directory, and not who was told, so that a new grant counts at once.
func (s *Store) decidable(ctx context.Context, v viewer) (selection, error) {
	selected := selection{condition: awaitsCaller}
	scopes, err := s.heldScopes(ctx)
	if err != nil {
		return selected, err
	}
	for _, held := range scopes {
		can, err := v.can(ctx, held.permission, "")
		if err == nil && !can {
			can, err = v.can(ctx, held.permission, held.cluster)
		}
		if err != nil {
			return selected, err
		} else if can {
			selected.add(held.permission, held.cluster)
		}
	}
	return selected, nil
}

func (s *Store) audited(ctx context.Context, v viewer, only string) (selection, error) {
	selected := selection{condition: "o.cluster = wanted.cluster"}
	clusters := []string{only}
	if only == "" {
		if everywhere, err := v.can(ctx, auditPermission, ""); err != nil || everywhere {
			return selection{"true", []string{""}, []string{""}}, err
		}
		clusters = nil
		if err := s.Pool.Read(ctx, db.Into(&clusters), clustersQuery); err != nil {
			return selected, err
		}
	}
	for _, cluster := range clusters {
		if can, err := v.can(ctx, auditPermission, cluster); err != nil {
			return selected, err
		} else if can {
			selected.add("", cluster)
		}
	}
	return selected, nil
}

// These two skip through an index from one value to the next, so they cost a
// step for each value, however many operations have it.
const (
	clustersQuery = `WITH RECURSIVE found AS (
			SELECT '' COLLATE "C" AS cluster
			UNION ALL
			SELECT (SELECT min(cluster) FROM intray.held_operation WHERE cluster > found.cluster) FROM found WHERE cluster IS NOT NULL)
		SELECT cluster FROM found WHERE cluster <> ''`
	heldScopesQuery = `WITH RECURSIVE found AS (
			SELECT '' COLLATE "C" AS permission, '' COLLATE "C" AS cluster
			UNION ALL
			SELECT next.* FROM found, LATERAL (
				SELECT permission, cluster FROM intray.held_operation
				WHERE state = 'held' AND (permission, cluster) > (found.permission, found.cluster)
				ORDER BY permission, cluster LIMIT 1) next)
		SELECT permission, cluster FROM found WHERE permission <> ''`
)

// heldScopes returns the permissions and clusters that some operation is waiting on.
func (s *Store) heldScopes(ctx context.Context) (scopes []scope, err error) {
	err = s.Pool.Read(ctx, func(row access.Row) error {
		var held scope
		err := row.Scan(&held.permission, &held.cluster)
		scopes = append(scopes, held)
		return err
	}, heldScopesQuery)
	return scopes, err
}

// CountOpen returns how many operations are held, approved or executing.
func (s *Store) CountOpen(ctx context.Context) (open int, err error) {
	err = s.Pool.Read(ctx, func(row access.Row) error { return row.Scan(&open) }, "SELECT count(*) FROM intray.held_operation WHERE "+isOpen)
	return open, err
}
