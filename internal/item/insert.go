package item

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/intray-go/intray/access"
)

// builtInDirectory has its users in intray's own tables, so a post's statement
// can find the unknown recipients itself and save a round trip.
type builtInDirectory interface {
	// UnknownSQL is an expression for those of the ids in $1 that are no user's, as a JSON array.
	UnknownSQL() string
}

// inserter stores posts, and finds which of their recipients are unknown.
type inserter struct {
	directory access.Directory
	builtIn   bool
	query     string
	tally     tally
}

func newInserter(directory access.Directory) *inserter {
	in, unknown := &inserter{directory: directory}, "'[]'"
	if tables, ok := directory.(builtInDirectory); ok {
		in.builtIn, unknown = true, tables.UnknownSQL()
	}
	in.query = "SELECT " + unknown + ` FROM intray.post_items($1::text[], $2::integer[], $3::integer[], $4::text[], $5::text[], $6::text[],
		$7::text[], $8::text[], $9::text[], $10::text[], $11::text[], $12::bigint[], $13::boolean[])`
	return in
}

// screen asks the directory about the recipients of all the posts at once,
// unless their statement will tell soon enough. See [post.refusal].
func (in *inserter) screen(ctx context.Context, q access.Querier, posts ...*post) error {
	if in.builtIn && !slices.ContainsFunc(posts, func(p *post) bool { return p.RequireKnown }) {
		return nil
	}
	var ids []string
	for _, p := range posts {
		ids = append(ids, p.Users...)
	}
	users, err := in.directory.Users(ctx, q, distinct(ids))
	if err != nil {
		return err
	}
	known := make(map[string]bool, len(users))
	for _, user := range users {
		known[user.ID] = true
	}
	noteUnknown(posts, func(id string) bool { return !known[id] })
	return nil
}

// insert stores the posts with one statement, which run scans into dest.
func (in *inserter) insert(run func(dest any, query string, args ...any) error, posts ...*post) error {
	var reply string
	if err := run(&reply, in.query, insertArguments(posts)...); err != nil {
		return err
	}
	in.tally.add(posts...)
	if reply == "[]" {
		return nil
	}
	var unknown []string
	err := json.Unmarshal([]byte(reply), &unknown)
	slices.Sort(unknown)
	noteUnknown(posts, among(unknown))
	return err
}

// insertIn stores a post in the transaction q.
func (in *inserter) insertIn(ctx context.Context, q access.Querier, p *post) error {
	return in.insert(func(dest any, query string, args ...any) error { return q.QueryRow(ctx, query, args...).Scan(dest) }, p)
}

func noteUnknown(posts []*post, isUnknown func(string) bool) {
	for _, p := range posts {
		p.unknown = nil
		for _, id := range p.Users {
			if isUnknown(id) {
				p.unknown = append(p.unknown, id)
			}
		}
	}
}

func among(sorted []string) func(string) bool {
	return func(id string) bool {
		_, found := slices.BinarySearch(sorted, id)
		return found
	}
}

// refusal is why a post that was screened may not be stored, or nil.
func (p *post) refusal() error {
	if !p.RequireKnown || len(p.unknown) == 0 {
		return nil
	}
	return unknownRecipients(p.unknown, nil)
}

func insertArguments(posts []*post) []any {
	n := len(posts)
	var (
		recipients                       = make([]string, 0, n)
		firsts, lasts, ttls              = make([]int64, n), make([]int64, n), make([]int64, n)
		sources, keys, kinds, severities = make([]string, n), make([]string, n), make([]string, n), make([]string, n)
		titles, bodies, links, data      = make([]string, n), make([]string, n), make([]string, n), make([]string, n)
		quiets                           = make([]bool, n)
	)
	for i, p := range posts {
		firsts[i] = int64(len(recipients) + 1)
		recipients = append(recipients, p.Users...)
		lasts[i] = int64(len(recipients))
		sources[i], keys[i], kinds[i], severities[i] = string(p.source), p.notice.DedupeKey, p.notice.Kind, string(p.notice.Severity)
		titles[i], bodies[i], links[i], data[i] = p.notice.Title, p.notice.Body, p.notice.Link, string(p.notice.Data)
		quiets[i] = p.notice.Quiet
		if p.notice.TTL > 0 {
			ttls[i] = max(1, p.notice.TTL.Microseconds())
		}
	}
	return []any{recipients, firsts, lasts, sources, keys, kinds, severities, titles, bodies, links, data, ttls, quiets}
}
