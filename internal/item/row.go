package item

import (
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/intray-go/intray/inbox"
)

// pageRow is a row of [pageQuery], scanned without allocating: every frame ends
// in a refetch, so no query's rows are read more often.
type pageRow struct {
	number, id int64
	// source, kind, severity, title, body, link and dedupe_key. Valid until the next row.
	texts                                     [7]pgtype.DriverBytes
	data                                      []byte
	created, read, resolved, snoozed, expires pgtype.Timestamptz

	joined []byte
}

func (r *pageRow) columns() []any {
	columns := []any{&r.number, &r.id}
	for i := range r.texts {
		columns = append(columns, &r.texts[i])
	}
	return append(columns, &r.data, &r.created, &r.read, &r.resolved, &r.snoozed, &r.expires)
}

// item copies the id and the texts into one string, which the fields share.
func (r *pageRow) item() inbox.Item {
	r.joined = strconv.AppendInt(r.joined[:0], r.id, 10)
	idLength := len(r.joined)
	for _, text := range r.texts {
		r.joined = append(r.joined, text...)
	}
	rest := string(r.joined)
	take := func(length int) (text string) {
		text, rest = rest[:length], rest[length:]
		return text
	}
	return inbox.Item{
		ID: take(idLength), Source: take(len(r.texts[0])), Kind: take(len(r.texts[1])), Severity: inbox.Severity(take(len(r.texts[2]))),
		Title: take(len(r.texts[3])), Body: take(len(r.texts[4])), Link: take(len(r.texts[5])), DedupeKey: take(len(r.texts[6])), Data: r.data,
		CreatedAt: r.created.Time, ReadAt: optional(r.read), ResolvedAt: optional(r.resolved), SnoozedUntil: optional(r.snoozed), ExpiresAt: r.expires.Time,
	}
}

func optional(t pgtype.Timestamptz) *time.Time {
	if !t.Valid {
		return nil
	}
	return new(t.Time)
}
