// Package away is how intray reaches people who are not looking at their inbox.
//
// A host plugs in a [Channel], such as its own mailer or push service. intray
// decides what is due, keeps it in an outbox, and calls the channel's [Sender]
// on one replica until it succeeds.
package away

import (
	"context"
	"errors"
	"time"

	"github.com/intray-go/intray/access"
	"github.com/intray-go/intray/approval"
	"github.com/intray-go/intray/inbox"
)

// MaxItems is the most items that a [Digest] lists.
const MaxItems = 50

// Channel is one way of reaching people. Give every replica the same ones.
type Channel struct {
	// Name identifies the channel across replicas and restarts, and in logs and
	// figures. It is spelled like a source's name, such as "push".
	Name string
	// Sender takes its messages.
	Sender Sender
	// Email marks the channel as mail. It then gets digests only for users who
	// have an address and have not turned mail off, each with an UnsubscribeURL.
	Email bool
	// Operations asks for a message at each change of a held operation, too.
	Operations bool
}

// Sender hands a message to the outside world.
type Sender interface {
	// Send is called for several messages at once, but for one user or operation
	// at a time and in order. It must return when ctx ends. After an error it is
	// called again, for about a day, unless the error wraps [ErrUndeliverable].
	Send(ctx context.Context, message Message) error
}

// SenderFunc makes a function a [Sender].
type SenderFunc func(context.Context, Message) error

// Send calls f.
func (f SenderFunc) Send(ctx context.Context, message Message) error { return f(ctx, message) }

// ErrUndeliverable marks a failure that trying again cannot mend, such as an
// address that does not exist. The message is logged and dropped.
var ErrUndeliverable = errors.New("the message cannot be delivered")

// Message has either a Digest or an Operation.
type Message struct {
	// ID is the same on every attempt, so a receiver can drop the repeat that a
	// crash may cause.
	ID string
	// CreatedAt is when the message entered the outbox.
	CreatedAt time.Time
	// Attempt counts from 1.
	Attempt int
	// Digest is what a user has left unread. It is read again for each attempt,
	// so a later one may hold fewer items, or newer text.
	Digest *Digest
	// Operation is a held operation as it was just after a change.
	Operation *approval.Operation
}

// Digest is what one user has left unread, and has not been sent before.
type Digest struct {
	// User is never disabled. Of one that the directory has not met, only the ID is set.
	User access.User
	// Items has 1 to [MaxItems] entries: requests for approval, then the rest,
	// each newest first.
	Items []Item
	// More counts the items beyond those.
	More int
	// InboxURL is where the user can see them all. It is empty if the host has
	// set neither AppURL nor PublicURL.
	InboxURL string
	// UnsubscribeURL turns the user's mail off when it is POSTed to, as RFC 8058
	// describes; a GET only shows a page. It is set for [Channel.Email] alone.
	UnsubscribeURL string
}

// Item is an unread item with its link made whole.
type Item struct {
	inbox.Item
	// URL is where Link leads: into the application, or to the page of an
	// approval. It is empty if there is no link, or no address to start it with.
	URL string `json:"url"`
}
