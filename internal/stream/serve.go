package stream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"time"

	"github.com/intray-go/intray/access"
)

// A client that takes nothing for this long is dropped.
const writeTimeout = 5 * time.Second

// output is where a subscriber's frames go. One goroutine uses it at a time.
type output interface {
	send(frames []byte) error
	close()
}

// Serve answers a request with a stream: the person's own, or that of a cluster
// which the caller has found that they may read. If it returns an error, it has
// written nothing.
func (h *Hub) Serve(w http.ResponseWriter, r *http.Request, person access.Identity, cluster string) error {
	if h.bus.Life() == 0 { // it has no secret yet, so no signal would match the keys
		return errNotStarted
	}
	s := &subscriber{
		User: person.User, Credential: person.Credential, Cluster: cluster,
		userKey: h.bus.Key(person.User), credentialKey: h.bus.Key(person.Credential), clusterKey: h.bus.Key(cluster),
		hub: h, id: rand.Int64(), opened: time.Now(),
		pending: eventResync, writing: true, // held back until there is an output
	}
	if err := h.join(s); err != nil {
		return err
	}
	if !person.ExpiresAt.IsZero() {
		s.expiry = time.AfterFunc(time.Until(person.ExpiresAt), func() { s.raise(eventReconnect) })
	}
	header := w.Header()
	header.Set("Content-Type", "text/event-stream")
	header.Set("Cache-Control", "no-store, no-transform")
	header.Set("X-Accel-Buffering", "no")

	response := http.NewResponseController(w)
	if r.ProtoAtLeast(1, 1) && r.Method == http.MethodGet {
		if conn, _, err := response.Hijack(); err == nil {
			s.serveSocket(conn, header)
			return nil
		}
	}
	s.serveResponse(r, w, response)
	return nil
}

// serveSocket keeps an HTTP/1.1 connection without the buffers and goroutines
// that net/http holds for a running handler, which are 25 KB.
func (s *subscriber) serveSocket(conn net.Conn, header http.Header) {
	// Middleware that would have encoded the body is bypassed from here on.
	header.Del("Content-Encoding")
	header.Set("Connection", "close")
	head := bytes.NewBufferString("HTTP/1.1 200 OK\r\n")
	_ = header.Write(head) // to memory
	head.WriteString("\r\n")

	s.out = socket{conn}
	if err := errors.Join(conn.SetReadDeadline(time.Time{}), s.out.send(head.Bytes())); err != nil {
		s.raise(eventGone)
	}
	if !s.hub.hangUps.watch(conn, s.id) {
		s.hub.open.Add(1)
		go s.awaitHangUp(conn)
	}
	s.write()
}

// awaitHangUp does nothing else, so that its stack stays at the smallest size.
func (s *subscriber) awaitHangUp(conn net.Conn) {
	_, _ = conn.Read(make([]byte, 1)) // a client has nothing more to say
	s.raise(eventGone)
	s.hub.open.Done()
}

type socket struct{ conn net.Conn }

func (o socket) send(frames []byte) error {
	if err := o.conn.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return err
	}
	_, err := o.conn.Write(frames)
	return err
}

func (o socket) close() { _ = o.conn.Close() }

// serveResponse is for HTTP/2 and wrapped writers. It returns when the stream ends.
func (s *subscriber) serveResponse(r *http.Request, w http.ResponseWriter, response *http.ResponseController) {
	out := &responseOutput{w: w, response: response, closed: make(chan struct{})}
	s.out = out
	_ = response.SetReadDeadline(time.Time{}) // see send
	if err := response.Flush(); errors.Is(err, http.ErrNotSupported) {
		s.hub.log.ErrorContext(r.Context(), "streams cannot work: a middleware's ResponseWriter needs a Flush or Unwrap method", "writer", fmt.Sprintf("%T", w))
	}
	if r.Method == http.MethodHead {
		s.raise(eventGone)
	}
	defer context.AfterFunc(r.Context(), func() { s.raise(eventGone) })()
	s.write()
	<-out.closed
}

type responseOutput struct {
	w        http.ResponseWriter
	response *http.ResponseController
	closed   chan struct{}
}

// send replaces the server's WriteTimeout with a deadline for each write. A
// wrapped writer that hides its deadlines still gets its frames.
func (o *responseOutput) send(frames []byte) error {
	_ = o.response.SetWriteDeadline(time.Now().Add(writeTimeout))
	if _, err := o.w.Write(frames); err != nil {
		return err
	}
	err := o.response.Flush()
	_ = o.response.SetWriteDeadline(time.Time{}) // in HTTP/2 it would end an idle stream
	return err
}

func (o *responseOutput) close() { close(o.closed) }
