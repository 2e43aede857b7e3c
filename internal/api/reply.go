package api

import (
	"bytes"
	"cmp"
	"errors"
	"log/slog"
	"math"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/intray-go/intray/internal/db"
	"github.com/intray-go/intray/internal/item"
	"github.com/intray-go/intray/problem"
)

// Header values that all replies share. They have no spare capacity, so an append copies them.
var (
	noStore     = []string{"no-store"}
	noSniff     = []string{"nosniff"}
	jsonType    = []string{"application/json"}
	problemType = []string{"application/problem+json"}
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func recycle(buffer *bytes.Buffer) {
	const largestKept = 64 << 10
	if buffer.Cap() <= largestKept {
		buffer.Reset()
		buffers.Put(buffer)
	}
}

// Stored JSON goes out as it came in, and a host's text that is not UTF-8 fails no reply.
// Times go out in UTC, whatever zone the driver gave them.
var replyOptions = json.JoinOptions(
	jsontext.PreserveRawStrings(true), jsontext.AllowInvalidUTF8(true),
	json.WithMarshalers(json.MarshalFunc(func(t time.Time) ([]byte, error) { return appendTime(nil, "", &t), nil })),
)

func writeReply(c *call, status int, reply any) error {
	switch reply.(type) {
	case written:
		return nil
	case none:
		c.w.WriteHeader(http.StatusNoContent)
		return nil
	}
	return writeJSON(c, cmp.Or(status, http.StatusOK), jsonType, reply)
}

func writeJSON(c *call, status int, contentType []string, reply any) error {
	body := buffers.Get().(*bytes.Buffer)
	defer recycle(body)
	if page, ok := reply.(item.Page); ok {
		body.Write(appendPage(body.AvailableBuffer(), page))
	} else if err := json.MarshalWrite(body, reply, replyOptions); err != nil {
		return err
	}
	body.WriteByte('\n')
	w := c.w
	if body.Len() > smallBytes && c.seat != nil {
		// Only a GET can be refused this late. Other replies are of one operation or user at most.
		if err := c.seat.hold(body.Len()); err != nil && (c.r.Method == http.MethodGet || c.r.Method == http.MethodHead) {
			return err
		}
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(requestTimeout)) // a writer may have no deadlines
	}
	w.Header()["Content-Type"], w.Header()["Content-Length"] = contentType, []string{strconv.Itoa(body.Len())}
	w.WriteHeader(status)
	_, _ = w.Write(body.Bytes()) // a client that left needs no error
	return nil
}

// Problem is an error's reply, as RFC 9457 describes it.
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Code   string `json:"code" doc:"Stable, for programs to compare."`
	Detail string `json:"detail" doc:"Names the field, the limit and the way out."`
}

var (
	errDatabase = problem.Unavailable("the database did not answer in time, or is down; a change may or may not have been made")
	errSilent   = problem.Unavailable("the database does not answer, and the request was not begun; try again shortly")
	errFull     = problem.Unavailable("the database's disk is full, and the change was not made; try again when an operator has made room")
	errInternal = problem.New(http.StatusInternalServerError, "internal", "intray failed; its log has the cause")
)

// writeError is the one place where an error becomes a status. Only a problem's text is shown.
func (s *Server) writeError(c *call, r route, err error) {
	p, ok := errors.AsType[*problem.Error](err)
	if !ok {
		level := slog.LevelWarn
		if p = errDatabase; db.IsRefused(err) {
			p, level = errInternal, slog.LevelError
		} else if db.IsFull(err) {
			p, level = errFull, slog.LevelError
		}
		// In an outage every request fails alike, and a client that left is no news.
		if c.r.Context().Err() == nil {
			s.failures.Do(func() { s.Log.Log(c, level, "a request failed", "route", r.pattern, "error", err) })
		}
	}
	switch p.Status {
	case http.StatusUnauthorized:
		c.w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		c.w.Header().Set("Retry-After", strconv.Itoa(max(1, int(math.Ceil(p.RetryAfter.Seconds())))))
	}
	_ = writeJSON(c, p.Status, problemType, Problem{"about:blank", http.StatusText(p.Status), p.Status, p.Code, p.Detail}) // always encodes
}
