// Package wire speaks just enough HTTP/1.1 to load a server from the machine
// that it runs on: prebuilt requests over kept connections, and event streams.
// net/http's client would take as much processor time as the server.
package wire

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http/httputil"
	"strconv"
	"time"
)

// Patience is how long a reply or a frame may take before it counts as failed.
const Patience = 60 * time.Second

// Request returns the bytes of a request. route is such as "GET /path", and
// credential is a whole header, such as "Cookie: a=b".
func Request(route, credential, body string) []byte {
	request := fmt.Appendf(nil, "%s HTTP/1.1\r\nHost: 127.0.0.1\r\n%s\r\n", route, credential)
	if body != "" {
		request = fmt.Appendf(request, "Content-Type: application/json\r\nContent-Length: %d\r\n", len(body))
	}
	return append(append(request, "\r\n"...), body...)
}

// Call is a request and what makes its reply right: a status of success, and
// Mark exactly Times times in the body. An empty Mark checks only the status.
type Call struct {
	Request []byte
	Mark    string
	Times   int
}

// Client is one connection, made at the first call and again after a failure.
// It is not for concurrent use.
type Client struct {
	// Address is a host and port.
	Address string

	conn net.Conn
	in   *bufio.Reader
	body bytes.Buffer
}

// Do makes the call and checks its reply. The body lasts until the next call.
func (c *Client) Do(call Call) ([]byte, error) {
	reply, err := c.send(call.Request)
	if err == nil {
		err = c.readBody(reply)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	body := c.body.Bytes()
	if !reply.succeeded() {
		return nil, fmt.Errorf("status %d: %.300s", reply.status, bytes.TrimSpace(body))
	}
	if call.Mark != "" {
		if found := bytes.Count(body, []byte(call.Mark)); found != call.Times {
			return nil, fmt.Errorf("a reply has %s %d times, not %d: %.300s", call.Mark, found, call.Times, bytes.TrimSpace(body))
		}
	}
	return body, nil
}

// Close drops the connection, if there is one.
func (c *Client) Close() {
	if c.conn != nil {
		_ = c.conn.Close()
		c.conn = nil
	}
}

type head struct {
	status, length int
	chunked        bool
}

func (h head) succeeded() bool { return h.status/100 == 2 }

func (c *Client) send(request []byte) (_ head, err error) {
	if c.conn == nil {
		if c.conn, err = net.DialTimeout("tcp", c.Address, Patience); err != nil {
			return head{}, err
		}
		const wholePage = 16 << 10 // so that a reply takes one read
		c.in = bufio.NewReaderSize(c.conn, wholePage)
	}
	if err := c.conn.SetDeadline(time.Now().Add(Patience)); err != nil {
		return head{}, err
	}
	if _, err := c.conn.Write(request); err != nil {
		return head{}, err
	}
	return readHead(c.in)
}

// readHead knows header names only as Go's server spells them.
func readHead(in *bufio.Reader) (h head, err error) {
	for {
		line, err := in.ReadSlice('\n')
		if err != nil {
			return h, err
		}
		name, value, _ := bytes.Cut(bytes.TrimSpace(line), []byte(" "))
		switch string(name) {
		case "":
			return h, nil
		case "HTTP/1.1":
			code, _, _ := bytes.Cut(value, []byte(" "))
			h.status, err = strconv.Atoi(string(code))
		case "Content-Length:":
			h.length, err = strconv.Atoi(string(value))
		case "Transfer-Encoding:":
			h.chunked = true
		}
		if err != nil {
			return h, err
		}
	}
}

func (c *Client) readBody(h head) error {
	c.body.Reset()
	if !h.chunked {
		_, err := io.CopyN(&c.body, c.in, int64(h.length))
		return err
	}
	if _, err := c.body.ReadFrom(httputil.NewChunkedReader(c.in)); err != nil {
		return err
	}
	_, err := c.in.Discard(len("\r\n"))
	return err
}
