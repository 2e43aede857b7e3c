package mail

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"
	"strings"
)

// Server is where mail is handed over.
type Server struct {
	host           string
	port           int
	user, password string
	// implicitTLS is TLS from the first byte, in place of STARTTLS.
	implicitTLS bool
}

// No error quotes the URL, which may hold a password.
var errServerURL = errors.New("it must be smtp://USER:PASSWORD@HOST:587 for STARTTLS, or smtps://USER:PASSWORD@HOST:465 for TLS, " +
	"with no path or query; percent-encode any of /?#% or a space in the user and password")

// ParseServer reads an smtp:// or smtps:// URL. The user, password and port are optional.
func ParseServer(text string) (Server, error) {
	text = strings.TrimSpace(text)
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || strings.Trim(u.Path, "/") != "" || strings.ContainsAny(text, "?#") {
		return Server{}, errServerURL
	}
	defaultPort, known := map[string]string{"smtp": "587", "smtps": "465"}[u.Scheme]
	port, err := strconv.ParseUint(cmp.Or(u.Port(), defaultPort), 10, 16)
	if !known || err != nil || port == 0 {
		return Server{}, errServerURL
	}
	s := Server{host: strings.ToLower(u.Hostname()), port: int(port), user: u.User.Username(), implicitTLS: u.Scheme == "smtps"}
	if s.password, _ = u.User.Password(); (s.user == "") != (s.password == "") {
		return Server{}, errors.New("it has only one of a user and a password; give both, as USER:PASSWORD@HOST, or neither")
	}
	return s, nil
}
