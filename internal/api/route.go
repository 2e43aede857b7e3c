package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/intray-go/intray/access"
	"github.com/intray-go/intray/internal/check"
	"github.com/intray-go/intray/internal/source"
	"github.com/intray-go/intray/problem"
)

const (
	maxBody = 1 << 20
	// A request that takes longer gets a 503.
	requestTimeout = 15 * time.Second
)

// route is one operation: how it is served, and all that the OpenAPI document says of it.
type route struct {
	pattern string // as http.ServeMux spells it
	name    string // the operationId
	summary string
	callers callers
	status  int           // of success, if not 200, or 204 for a reply of [none]
	timeout time.Duration // if not requestTimeout

	// These only describe it.
	refusals []string // the codes of its problems, beyond those that any route may give
	events   []string // what it sends, if it is a stream
	media    string   // the type of any other reply that is [written]

	input, reply reflect.Type
	serve        func(*call) error
}

// call is one request, and who made it.
type call struct {
	context.Context //nolint:containedctx // a call lasts as long as its request

	w http.ResponseWriter
	r *http.Request
	// One of these is set, unless the route is open to anyone.
	person access.Identity
	source *source.Source
}

// none is the input or reply of a route that has none.
type none struct{}

// written is the reply of a route that writes its own.
type written struct{}

// endpoint completes a route. A GET's input comes from the query string, by the
// fields' `query` tags, and any other's from the JSON body.
func endpoint[Input, Reply any](r route, serve func(*call, Input) (Reply, error)) route {
	r.input, r.reply = reflect.TypeFor[Input](), reflect.TypeFor[Reply]()
	inQuery := strings.HasPrefix(r.pattern, http.MethodGet)
	r.serve = func(c *call) (err error) {
		var input Input
		if inQuery {
			err = readQuery(c.r.URL.RawQuery, &input)
		} else if err = readQuery(c.r.URL.RawQuery, &none{}); err == nil {
			err = readBody(c, &input)
		}
		if err != nil {
			return err
		}
		reply, err := serve(c, input)
		if err != nil {
			return err
		}
		return writeReply(c.w, r.status, reply)
	}
	return r
}

func (s *Server) handle(r route) http.Handler {
	timeout := cmp.Or(r.timeout, requestTimeout)
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		ctx, cancel := context.WithTimeout(request.Context(), timeout)
		defer cancel()
		c := &call{Context: ctx, w: w, r: request}
		header := w.Header()
		header["Cache-Control"], header["X-Content-Type-Options"] = noStore, noSniff
		s.allowOrigin(c)
		err := s.admit(c, r.callers)
		if err == nil {
			err = r.serve(c)
		}
		if err != nil {
			s.writeError(c, r, err)
		}
	})
}

func readBody(c *call, input any) error {
	tooLarge := problem.Error{Status: http.StatusRequestEntityTooLarge, Code: "too_large", Detail: "the body is over the limit of 1 MiB; send less"}
	if c.r.ContentLength > maxBody {
		return new(tooLarge)
	}
	body := buffers.Get().(*bytes.Buffer) //nolint:forcetypeassert // the pool holds nothing else
	defer recycle(body)
	if _, err := body.ReadFrom(http.MaxBytesReader(c.w, c.r.Body, maxBody)); err != nil {
		if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
			return new(tooLarge)
		}
		return problem.New(http.StatusRequestTimeout, "incomplete_body", "the body broke off or came too slowly; send it again")
	}
	if _, takesNone := input.(*none); takesNone && len(bytes.TrimSpace(body.Bytes())) == 0 {
		return nil
	}
	return check.Decode(body.Bytes(), input)
}
