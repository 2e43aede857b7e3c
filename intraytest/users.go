package intraytest

import (
	"context"
	"maps"
	"slices"

	"github.com/intray-go/intray/access"
)

// Users is an access.Directory for tests. It maps each user to their
// permissions, which hold on every cluster and are compared exactly.
type Users map[string][]string

// Holders implements access.Directory.
func (u Users) Holders(_ context.Context, _ access.Querier, permission, _ string) ([]string, error) {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(u)), func(user string) bool { return !slices.Contains(u[user], permission) }), nil
}

// Can implements access.Directory.
func (u Users) Can(_ context.Context, _ access.Querier, user, permission, _ string) (bool, error) {
	return slices.Contains(u[user], permission), nil
}

// Users implements access.Directory.
func (u Users) Users(_ context.Context, _ access.Querier, ids []string) (known []access.User, _ error) {
	for _, id := range ids {
		if _, ok := u[id]; ok {
			known = append(known, access.User{ID: id})
		}
	}
	return known, nil
}
