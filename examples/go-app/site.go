package main

import (
	"html/template"
	"log"
	"net/http"
	"strconv"

	"github.com/intray-go/intray"
	"github.com/intray-go/intray/access"
)

var page = template.Must(template.New("").Parse(`<!doctype html>
<meta charset="utf-8">
<title>Invoices</title>
{{if .User}}
<script type="module" src="/intray/bell.js"></script>
<intray-bell></intray-bell>
<form method="post">
  <button formaction="/sign-out">Sign {{.User}} out</button>
  <button formaction="/invoices">Add an invoice</button>
  {{with .Invoice}}<button formaction="/invoices/{{.}}">Pay invoice {{.}}</button>{{end}}
</form>
{{else}}
<form method="post" action="/sign-in">
  Sign in as <button name="user" value="alice">alice</button> <button name="user" value="bob">bob</button>
</form>
{{end}}`))

// site is the application's own pages.
type site struct {
	users   accounts
	billing billing
	tray    *intray.Tray
}

func (s site) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.show)
	mux.HandleFunc("GET /invoices/{id}", s.show)
	mux.HandleFunc("POST /sign-in", s.signIn)
	mux.Handle("POST /sign-out", s.action(s.signOut))
	mux.Handle("POST /invoices", s.action(func(r *http.Request, _ access.Identity) error { return s.billing.addInvoice(r.Context()) }))
	mux.Handle("POST /invoices/{id}", s.action(s.pay))
	return mux
}

func (s site) show(w http.ResponseWriter, r *http.Request) {
	who, _ := s.users.Authenticate(r) // nobody gets the sign-in form
	_ = page.Execute(w, map[string]string{"User": who.User, "Invoice": r.PathValue("id")})
}

func (s site) signIn(w http.ResponseWriter, r *http.Request) {
	secret, err := s.users.signIn(r.Context(), r.FormValue("user"))
	if err == nil {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: secret, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
	}
	goHome(w, r, err)
}

func (s site) signOut(r *http.Request, who access.Identity) error {
	if err := s.users.signOut(r.Context(), who.Credential); err != nil {
		return err
	}
	return s.tray.EndCredential(r.Context(), who.Credential)
}

func (s site) pay(r *http.Request, who access.Identity) error {
	id, err := strconv.Atoi(r.PathValue("id"))
	if err != nil {
		return err
	}
	return s.billing.pay(r.Context(), id, who.User)
}

// action serves a button that only somebody who is signed in may press.
func (s site) action(do func(*http.Request, access.Identity) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if who, err := s.users.Authenticate(r); err != nil {
			http.Error(w, "Sign in first.", http.StatusUnauthorized)
		} else {
			goHome(w, r, do(r, who))
		}
	}
}

func goHome(w http.ResponseWriter, r *http.Request, err error) {
	if err != nil {
		log.Print(err)
		http.Error(w, "That did not work.", http.StatusBadRequest)
		return
	}
	http.Redirect(w, r, "/", http.StatusSeeOther)
}
