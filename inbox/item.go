package inbox

import (
	"encoding/json"
	"time"
)

// Item is one user's copy of a [Notice], with its own read state.
type Item struct {
	// ID is opaque. Posting the key again, or the end of a snooze, changes it.
	ID string `json:"id"`
	// Source is who posted. It comes from their credential.
	Source string `json:"source"`

	// These are the notice's. Text that was left out is empty, and data nil.
	Kind      string          `json:"kind"`
	Severity  Severity        `json:"severity" enum:"info,success,warning,danger"`
	Title     string          `json:"title"`
	Body      string          `json:"body"`
	Link      string          `json:"link"`
	Data      json.RawMessage `json:"data"`
	DedupeKey string          `json:"dedupeKey"`

	// CreatedAt is when the notice was last posted, not counting quiet posts.
	CreatedAt time.Time `json:"createdAt"`
	// ReadAt is nil while the item is unread.
	ReadAt *time.Time `json:"readAt"`
	// ResolvedAt is when the source said that the matter is settled, or nil.
	ResolvedAt *time.Time `json:"resolvedAt"`
	// SnoozedUntil is when the item returns to the list, or nil.
	SnoozedUntil *time.Time `json:"snoozedUntil"`
	// ExpiresAt is 90 days after the post, or 30 after reading if that is sooner.
	ExpiresAt time.Time `json:"expiresAt"`
}
