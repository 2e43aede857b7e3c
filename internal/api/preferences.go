package api

import (
	"github.com/intray-go/intray/inbox"
	"github.com/intray-go/intray/internal/delivery"
)

func (s *Server) preferenceRoutes() []route {
	return []route{
		endpoint(route{pattern: "GET /api/v1/me/preferences", name: "getPreferences", callers: people, summary: "Tell what I have muted, and whether I get mail"}, s.getPreferences),
		endpoint(route{pattern: "PUT /api/v1/me/preferences", name: "setPreferences", callers: people, summary: "Set what I have muted, and whether I get mail"}, s.setPreferences),
	}
}

func (s *Server) getPreferences(c *call, _ none) (inbox.Preferences, error) {
	return delivery.PreferencesOf(c, s.Pool, c.person.User)
}

func (s *Server) setPreferences(c *call, change inbox.PreferenceChange) (inbox.Preferences, error) {
	return delivery.SetPreferences(c, s.Pool, c.person.User, change)
}
