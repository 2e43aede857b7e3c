// Package webhook posts messages to the operator's endpoint, signed as
// Standard Webhooks specifies.
package webhook

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/intray-go/intray/away"
)

const (
	shortestKey = 24 // bytes, as the standard asks
	// So much of a reply is read, to use its connection again.
	longestReply = 64 << 10
)

// The faults of a setting. Neither quotes it, since a URL too may hold a secret.
var (
	ErrURL    = errors.New("it must be an http or https URL, such as https://example.com/hooks/intray")
	ErrSecret = fmt.Errorf(`it must be whsec_ and %d or more random bytes in base64; make one with: echo "whsec_$(openssl rand -base64 32)"`, shortestKey)
)

// Sender is an [away.Sender] for one endpoint.
type Sender struct {
	url    string
	signer *standard.Webhook
	client http.Client
}

// NewSender returns a sender, [ErrURL] or [ErrSecret].
func NewSender(endpoint, secret string) (*Sender, error) {
	u, err := url.Parse(strings.TrimSpace(endpoint))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, ErrURL
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(secret), "whsec_"))
	if err != nil || len(key) < shortestKey {
		return nil, ErrSecret
	}
	signer, err := standard.NewWebhookRaw(key)
	// A redirect would turn the POST into a GET, or take it where the operator did not say.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Sender{u.String(), signer, http.Client{CheckRedirect: stay}}, err
}

// Send returns nil once the endpoint has answered with a 2xx status.
func (s *Sender) Send(ctx context.Context, message away.Message) error {
	request, err := s.request(ctx, message)
	if err != nil {
		return err
	}
	response, err := s.client.Do(request)
	if err != nil {
		return fmt.Errorf("post to %s: %w", request.URL.Host, errors.Unwrap(err)) // without the path
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, longestReply) // the status is the answer
	switch status := response.StatusCode; {
	case status == http.StatusGone:
		return fmt.Errorf("%w: %s answered 410 Gone", away.ErrUndeliverable, request.URL.Host)
	case status/100 != 2:
		return fmt.Errorf("%s answered %d %s", request.URL.Host, status, http.StatusText(status))
	}
	return nil
}

func (s *Sender) request(ctx context.Context, message away.Message) (*http.Request, error) {
	body, err := json.Marshal(eventOf(message))
	if err != nil {
		return nil, err
	}
	now := time.Now()
	signature, err := s.signer.Sign(message.ID, now, body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "intray")
	request.Header.Set(standard.HeaderWebhookID, message.ID)
	request.Header.Set(standard.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standard.HeaderWebhookSignature, signature)
	return request, nil
}
