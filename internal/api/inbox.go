package api

import (
	"time"

	"github.com/intray-go/intray/inbox"
	"github.com/intray-go/intray/internal/item"
	"github.com/intray-go/intray/problem"
)

func (s *Server) inboxRoutes() []route {
	return []route{
		endpoint(route{pattern: "GET /api/v1/inbox", name: "listItems", callers: people, summary: "List my items, newest first"}, s.listItems),
		endpoint(route{pattern: "GET /api/v1/inbox/count", name: "countUnread", callers: people, summary: "Count my unread items, up to 100"}, s.countUnread),
		endpoint(route{pattern: "POST /api/v1/inbox/read", name: "markRead", callers: people, summary: "Mark some or all of my items read"}, s.markRead),
		endpoint(route{pattern: "POST /api/v1/inbox/unread", name: "markUnread", callers: people, summary: "Mark my items unread again"}, s.markUnread),
		endpoint(route{pattern: "POST /api/v1/inbox/snooze", name: "snooze", callers: people, summary: "Hide my items until a time, or wake them"}, s.snooze),
		endpoint(route{pattern: "DELETE /api/v1/inbox/{id}", name: "deleteItem", callers: people, summary: "Delete one of my items"}, s.deleteItem),
	}
}

func (s *Server) listItems(c *call, query inbox.Query) (inbox.Page, error) {
	return s.Items.List(c, c.person.User, query)
}

type unreadCount struct {
	Unread int  `json:"unread"`
	Capped bool `json:"capped" doc:"There are 100 or more, which people see as 99+."`
}

func (s *Server) countUnread(c *call, _ none) (unreadCount, error) {
	n, err := s.Items.Count(c, c.person.User)
	return unreadCount{n, n == item.CountCap}, err
}

type updated struct {
	Updated int `json:"updated" doc:"How many items changed."`
}

func asUpdated(n int, err error) (updated, error) { return updated{n}, err }

var errNoIDs = problem.Invalid("ids is required: list up to 100 of your items' ids")

type readRequest struct {
	IDs  []string `json:"ids,omitempty" doc:"Up to 100. Give these or all."`
	All  bool     `json:"all,omitempty"`
	AsOf string   `json:"asOf,omitempty" doc:"With all: the asOf of a list, so that later items stay unread."`
}

func (s *Server) markRead(c *call, in readRequest) (updated, error) {
	switch {
	case in.All == (in.IDs != nil):
		return updated{}, problem.Invalid(`give either ids, or "all": true`)
	case in.All:
		return asUpdated(s.Items.MarkAllRead(c, c.person.User, in.AsOf))
	case in.AsOf != "":
		return updated{}, problem.Invalid(`asOf goes with "all": true, and not with ids`)
	}
	return asUpdated(s.Items.MarkRead(c, c.person.User, in.IDs))
}

type unreadRequest struct {
	IDs []string `json:"ids" doc:"Up to 100."`
}

func (s *Server) markUnread(c *call, in unreadRequest) (updated, error) {
	if in.IDs == nil {
		return updated{}, errNoIDs
	}
	return asUpdated(s.Items.MarkUnread(c, c.person.User, in.IDs))
}

type snoozeRequest struct {
	IDs   []string   `json:"ids" doc:"Up to 100."`
	Until *time.Time `json:"until" doc:"Within 90 days. Null wakes the items now."`
}

func (s *Server) snooze(c *call, in snoozeRequest) (updated, error) {
	if in.IDs == nil {
		return updated{}, errNoIDs
	}
	return asUpdated(s.Items.Snooze(c, c.person.User, in.IDs, in.Until))
}

func (s *Server) deleteItem(c *call, _ none) (none, error) {
	return none{}, s.Items.Delete(c, c.person.User, c.r.PathValue("id"))
}
