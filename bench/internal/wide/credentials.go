package wide

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/intray-go/intray/bench/internal/load"
	"github.com/intray-go/intray/bench/internal/product"
	"github.com/intray-go/intray/bench/internal/report"
	"github.com/intray-go/intray/bench/internal/rig"
	"github.com/intray-go/intray/bench/internal/seed"
	"github.com/intray-go/intray/bench/internal/wire"
)

// credentials has the same people fetch pages with each kind of credential.
func credentials(ctx context.Context, r *rig.Rig) error {
	people, readers := r.N(200), r.N(32)
	s, err := startFresh(ctx, r, people, seed.Table{Slots: people, Stride: people}.Load)
	if err != nil {
		return err
	}
	defer s.close()
	jwts, cookies, tokens := make([]string, people), make([]string, people), make([]string, people)
	for user := range people {
		if cookies[user], err = s.signIn(ctx, user); err != nil {
			return err
		}
		var made struct{ Token string }
		if err := decode(s.Client(0, 0), product.Ask(cookies[user], "POST /me/tokens", `{"name":"bench"}`, `"token":`, 1), &made); err != nil {
			return err
		}
		jwts[user], tokens[user] = product.JWT(user), product.Bearer(made.Token)
	}
	with := func(label string, headers []string) measurement {
		op := s.Cycle(people, func(user int) wire.Call {
			return product.Ask(headers[user], "GET /inbox", "", product.Title, product.PageSize)
		})
		return measurement{label, load.Result.Rate, func() (load.Result, error) { return s.brief(2).Closed(ctx, readers, op), nil }}
	}
	return tabulate(ctx, r, report.Text("Pages a second by credential: %d readers, %d users", readers, people),
		[]measurement{with("JWT", jwts), with("session cookie", cookies), with("API token", tokens)})
}

// signIn uses a one-time link, and returns the header with the session's cookie.
func (s *site) signIn(ctx context.Context, user int) (string, error) {
	link, err := s.Program.Run(ctx, "user", "link", product.User(user))
	if err != nil {
		return "", err
	}
	_, code, _ := strings.Cut(link, "#code=")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL(0)+"/api/v1/session", strings.NewReader(fmt.Sprintf(`{"code":%q}`, code)))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return "", fmt.Errorf("signing in: %s", reply.Status)
	}
	for _, cookie := range reply.Cookies() {
		request.AddCookie(cookie)
	}
	return "Cookie: " + request.Header.Get("Cookie"), nil
}

// decode makes a call and parses its reply, for steps that are not timed.
func decode(client *wire.Client, call wire.Call, into any) error {
	body, err := client.Do(call)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}
