// Command chat-relay passes intray's webhook on to the incoming hook of a chat
// tool that takes {"text": …} with Slack's escapes.
//
//	INTRAY_WEBHOOK_SECRET=whsec_… CHAT_HOOK_URL=https://… go run ./examples/chat-relay
//
// Everyone in the chat's channel reads what it posts, so of a digest it tells
// only how many notices wait, and for whom.
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

func main() {
	verifier, err := standard.NewWebhook(strings.TrimSpace(os.Getenv("INTRAY_WEBHOOK_SECRET")))
	chatURL := strings.TrimSpace(os.Getenv("CHAT_HOOK_URL"))
	if err != nil || chatURL == "" {
		log.Fatal("set INTRAY_WEBHOOK_SECRET to intray's own, and CHAT_HOOK_URL to the chat tool's incoming hook")
	}
	server := http.Server{Addr: cmp.Or(os.Getenv("LISTEN"), "127.0.0.1:8090"), Handler: relay{verifier, chatURL}, ReadTimeout: 10 * time.Second}
	log.Printf("relaying what is posted to http://%s", server.Addr)
	log.Fatal(server.ListenAndServe())
}

type relay struct {
	verifier *standard.Webhook
	chatURL  string
}

func (r relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var e event
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, 4<<20))
	if err != nil || r.verifier.Verify(body, request.Header) != nil || json.Unmarshal(body, &e) != nil {
		http.Error(w, "this is not an event that intray signed", http.StatusUnauthorized)
		return
	}
	if text := e.text(); text != "" {
		if err := r.say(request.Context(), text); err != nil {
			log.Print(err)
			http.Error(w, "the chat tool did not take it", http.StatusBadGateway) // intray tries again
		}
	}
}

func (r relay) say(ctx context.Context, text string) error {
	body, _ := json.Marshal(map[string]string{"text": text}) // text always encodes
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.chatURL, bytes.NewReader(body))
	if err != nil {
		return errors.New("CHAT_HOOK_URL is not a URL")
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return errors.Unwrap(err) // without the hook's URL, which is a secret
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the chat tool answered %d", response.StatusCode)
	}
	return nil
}

// event holds the fields that this relay uses, of both types.
type event struct {
	Type string
	Data struct {
		User     struct{ ID, Name string }
		Items    []struct{}
		More     int
		InboxURL string

		Summary, URL string
		History      []struct{ Event string }
	}
}

// plain keeps people's text from becoming a mention, a disguised link or another line.
var plain = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\n", " ", "\r", " ").Replace

// text is empty for what is not worth a message.
func (e event) text() string {
	switch d := e.Data; {
	case e.Type == "inbox.unread":
		return fmt.Sprintf("%s has %d unread: %s", plain(cmp.Or(d.User.Name, d.User.ID)), len(d.Items)+d.More, d.InboxURL)
	case e.Type == "operation.changed" && len(d.History) > 0:
		return fmt.Sprintf("%s: %s %s", d.History[len(d.History)-1].Event, plain(d.Summary), d.URL)
	}
	return ""
}
