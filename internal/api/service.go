package api

import _ "embed" // for the OpenAPI document

// The document is generated from the routes by a test, so that a host links no generator.
//
//go:generate go test -run TestDocumentIsCurrent -update
//go:embed openapi.json
var document []byte

func (s *Server) serviceRoutes() []route {
	return []route{
		endpoint(route{pattern: "GET /healthz", name: "health", free: true, summary: "Answer while the process runs"}, health),
		endpoint(route{pattern: "GET /readyz", name: "readiness", free: true, summary: "Answer 200 while the database and the bus work"}, s.readiness),
		endpoint(route{pattern: "GET /api/v1/config", name: "settings", free: true, summary: "Tell a page how this installation is set up"}, s.settings),
		endpoint(route{pattern: "GET /openapi.json", name: "describe", free: true, summary: "Get this document", media: "application/json"}, describe),
	}
}

type serviceStatus struct {
	Status string `json:"status" enum:"ok"`
}

func health(*call, none) (serviceStatus, error) { return serviceStatus{"ok"}, nil }

func (s *Server) readiness(c *call, _ none) (serviceStatus, error) {
	return serviceStatus{"ok"}, s.Ready(c)
}

// Settings is what the bell and the console need to know before anyone signs in.
type Settings struct {
	AppURL string `json:"appUrl" doc:"The application that items' links lead into. Empty for the page's own origin."`
	SignIn bool   `json:"signIn" doc:"The built-in sign-in is on."`
	Email  bool   `json:"email" doc:"Mail is set up."`
}

func (s *Server) settings(*call, none) (Settings, error) { return s.Settings, nil }

func describe(c *call, _ none) (written, error) {
	c.w.Header()["Content-Type"] = jsonType
	_, _ = c.w.Write(document) // a client that left needs no error
	return written{}, nil
}
