package api

import (
	"github.com/intray-go/intray/internal/account"
	"github.com/intray-go/intray/problem"
)

func (s *Server) sessionRoutes() []route {
	return []route{
		endpoint(route{
			pattern: "POST /api/v1/session", name: "signIn", callers: anyone,
			summary:  "Sign in by password or one-time link, and get the cookie",
			refusals: []string{"unauthenticated"},
		}, ending(s, s.signIn)),
		endpoint(route{
			pattern: "DELETE /api/v1/session", name: "signOut", callers: sessions,
			summary: "End this session",
		}, ending(s, s.signOut)),
		endpoint(route{
			pattern: "GET /api/v1/me/sessions", name: "listSessions", callers: sessions,
			summary: "List where I am signed in",
		}, s.listSessions),
		endpoint(route{
			pattern: "DELETE /api/v1/me/sessions/{id}", name: "endSession", callers: sessions,
			summary: "End one of my sessions",
		}, ending(s, s.endSession)),
		endpoint(route{
			pattern: "PUT /api/v1/me/password", name: "changePassword", callers: sessions,
			summary:  "Set my password, and end my other sessions",
			refusals: []string{"sign_in_name_taken"},
		}, ending(s, s.changePassword)),
	}
}

type signInRequest struct {
	User     string `json:"user,omitempty" doc:"In any letter case. Give this and password, or code."`
	Password string `json:"password,omitempty"`
	Code     string `json:"code,omitempty" doc:"From a one-time link."`
}

func (s *Server) signIn(c *call, in signInRequest) (_ me, err error) {
	var signedIn account.SignIn
	switch from := s.Accounts.Browser(c.r, s.Proxies.Client(c.r)); {
	case in.Code != "" && in.User == "" && in.Password == "":
		signedIn, err = account.SignInWithCode(c, s.Pool, in.Code, from)
	case in.Code == "" && in.User != "" && in.Password != "":
		signedIn, err = account.SignInWithPassword(c, s.Pool, in.User, in.Password, from)
	default:
		err = problem.Invalid("give either user and password, or the code of a one-time link")
	}
	if err != nil {
		return me{}, err
	}
	s.Accounts.SetCookies(c.w, c.r, signedIn)
	return s.describePerson(c, signedIn.Identity)
}

func (s *Server) signOut(c *call, _ none) (none, error) {
	id, _ := account.SessionID(c.person)
	if err := account.EndSession(c, s.Pool, c.person.User, id); err != nil && problem.Code(err) != "not_found" { // another tab was first
		return none{}, err
	}
	s.Accounts.ClearCookie(c.w, c.r)
	return none{}, nil
}

type sessionList struct {
	Items []account.Session `json:"items"`
}

func (s *Server) listSessions(c *call, _ none) (sessionList, error) {
	found, err := account.Sessions(c, s.Pool, c.person)
	return sessionList{found}, err
}

func (s *Server) endSession(c *call, _ none) (none, error) {
	return none{}, account.EndSession(c, s.Pool, c.person.User, c.r.PathValue("id"))
}

type passwordRequest struct {
	Current  string `json:"current,omitempty" doc:"Needed if there is one."`
	Password string `json:"password" doc:"8 to 256 characters."`
}

func (s *Server) changePassword(c *call, in passwordRequest) (none, error) {
	session, _ := account.SessionID(c.person)
	return none{}, account.ChangePassword(c, s.Pool, c.person.User, session, in.Current, in.Password)
}
