package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http/httputil"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// Subscription says how to open an event stream, and how its lines begin.
type Subscription struct {
	Address string
	Request []byte
	// Ready begins the line after which no notice is missed.
	Ready string
	// Notice begins the line that tells of a post.
	Notice string
}

// Streams is many open streams, each with a goroutine that reads it.
type Streams struct {
	clients []Client
	readers sync.WaitGroup
	dropped chan error
}

// Listen opens n streams and returns once all are ready. Stream i's goroutine
// calls heard(i) for each notice.
func Listen(ctx context.Context, n int, subscription func(i int) Subscription, heard func(i int)) (*Streams, error) {
	const openingAtOnce = 32
	s := &Streams{clients: make([]Client, n), dropped: make(chan error, n)}
	opening, failed := errgroup.WithContext(ctx)
	opening.SetLimit(openingAtOnce)
	for i := 0; i < n && failed.Err() == nil; i++ {
		opening.Go(func() error {
			sub := subscription(i)
			lines, err := s.clients[i].open(sub)
			if err != nil {
				return fmt.Errorf("opening stream %d of %d: %w", i+1, n, err)
			}
			s.readers.Go(func() {
				err := skipTo(lines, sub.Notice)
				for ; err == nil; err = skipTo(lines, sub.Notice) {
					heard(i)
				}
				s.dropped <- err
			})
			return nil
		})
	}
	if err := errors.Join(opening.Wait(), ctx.Err()); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Err reports the streams that have ended by themselves.
func (s *Streams) Err() error {
	if n := len(s.dropped); n > 0 {
		return fmt.Errorf("%d of %d streams ended early: %w", n, len(s.clients), <-s.dropped)
	}
	return nil
}

// Close ends the streams and waits for their goroutines.
func (s *Streams) Close() {
	for i := range s.clients {
		s.clients[i].Close()
	}
	s.readers.Wait()
}

func (c *Client) open(sub Subscription) (*bufio.Reader, error) {
	c.Address = sub.Address
	reply, err := c.send(sub.Request)
	if err != nil {
		return nil, err
	} else if !reply.succeeded() {
		return nil, fmt.Errorf("status %d", reply.status)
	}
	lines := c.in
	if reply.chunked {
		lines = bufio.NewReader(httputil.NewChunkedReader(c.in))
	}
	if err := skipTo(lines, sub.Ready); err != nil {
		return nil, err
	}
	return lines, c.conn.SetDeadline(time.Time{})
}

func skipTo(lines *bufio.Reader, prefix string) error {
	for {
		line, err := lines.ReadSlice('\n')
		if err != nil || bytes.HasPrefix(line, []byte(prefix)) {
			return err
		}
	}
}
