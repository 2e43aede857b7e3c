package stream

import (
	"context"
	"errors"
	"slices"

	"github.com/intray-go/intray/access"
	"github.com/intray-go/intray/internal/revoke"
)

// ClusterPermission is what a cluster's stream needs, for as long as it is open.
const ClusterPermission = "cluster:read"

// recheck closes the streams that the tables and the directory no longer allow.
func (h *Hub) recheck(ctx context.Context, subscribers []*subscriber) error {
	subscribers = slices.DeleteFunc(slices.Clone(subscribers), (*subscriber).hasEnded)
	if len(subscribers) == 0 {
		return nil
	}
	// Each check runs even if another fails: a directory that is down keeps no ended session open.
	return errors.Join(h.closeEnded(ctx, subscribers), h.closeDisabled(ctx, subscribers), h.closeForbidden(ctx, subscribers))
}

func (h *Hub) closeEnded(ctx context.Context, subscribers []*subscriber) error {
	byCredential, credentials := groupBy(subscribers, func(s *subscriber) string { return s.Credential })
	ended, err := revoke.Ended(ctx, h.pool, credentials)
	if err != nil {
		return err
	}
	for _, credential := range ended {
		for _, s := range byCredential[credential] {
			s.raise(eventReconnect)
		}
	}
	return nil
}

// closeDisabled also closes for a user who was removed. One whom the directory
// never had stays, since a host may authenticate people that it does not list.
func (h *Hub) closeDisabled(ctx context.Context, subscribers []*subscriber) error {
	_, ids := groupBy(subscribers, func(s *subscriber) string { return s.User })
	found, err := h.directory.Users(ctx, h.pool, ids)
	if err != nil {
		return err
	}
	users := make(map[string]access.User, len(found))
	for _, user := range found {
		users[user.ID] = user
	}
	for _, s := range subscribers {
		user, exists := users[s.User]
		if user.Disabled || s.known && !exists {
			s.raise(eventReconnect)
		}
		s.known = s.known || exists
	}
	return nil
}

func (h *Hub) closeForbidden(ctx context.Context, subscribers []*subscriber) error {
	for _, s := range subscribers {
		if s.Cluster == "" {
			continue
		}
		if can, err := h.directory.Can(ctx, h.pool, s.User, ClusterPermission, s.Cluster); err != nil {
			return err
		} else if !can {
			s.raise(eventReconnect)
		}
	}
	return nil
}

func groupBy(subscribers []*subscriber, by func(*subscriber) string) (groups map[string][]*subscriber, names []string) {
	groups = make(map[string][]*subscriber, len(subscribers))
	for _, s := range subscribers {
		name := by(s)
		if groups[name] == nil {
			names = append(names, name)
		}
		groups[name] = append(groups[name], s)
	}
	return groups, names
}
