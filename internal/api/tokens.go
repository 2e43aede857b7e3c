package api

import (
	"net/http"
	"time"

	"github.com/intray-go/intray/internal/account"
)

func (s *Server) tokenRoutes() []route {
	return []route{
		endpoint(route{
			pattern: "GET /api/v1/me/tokens", name: "listTokens", callers: sessions,
			summary: "List my API tokens",
		}, s.listTokens),
		endpoint(route{
			pattern: "POST /api/v1/me/tokens", name: "addToken", callers: sessions, status: http.StatusCreated,
			summary:  "Make an API token, which is shown once",
			refusals: []string{"too_many_tokens"},
		}, s.addToken),
		endpoint(route{
			pattern: "DELETE /api/v1/me/tokens/{id}", name: "revokeToken", callers: sessions,
			summary: "Revoke one of my API tokens",
		}, ending(s, s.revokeToken)),
	}
}

type tokenList struct {
	Items []account.Token `json:"items"`
}

func (s *Server) listTokens(c *call, _ none) (tokenList, error) {
	tokens, err := account.Tokens(c, s.Pool, c.person.User)
	return tokenList{tokens}, err
}

type tokenRequest struct {
	Name      string     `json:"name" doc:"What it is for, in up to 200 characters."`
	ExpiresAt *time.Time `json:"expiresAt,omitempty" doc:"Without one, the token lasts until it is revoked."`
}

func (s *Server) addToken(c *call, in tokenRequest) (account.NewToken, error) {
	return account.AddToken(c, s.Pool, c.person.User, in.Name, in.ExpiresAt)
}

func (s *Server) revokeToken(c *call, _ none) (none, error) {
	return none{}, account.RevokeToken(c, s.Pool, c.person.User, c.r.PathValue("id"))
}
