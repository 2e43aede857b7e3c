package api

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/intray-go/intray/inbox"
)

// appendPage writes what json.Marshal would, without reflection: every frame
// ends in a refetch of this reply. Data is copied and not parsed, so no JSON
// that PostgreSQL accepted can fail a list.
func appendPage(out []byte, page inbox.Page) []byte {
	out = append(out, `{"items":[`...)
	for i := range page.Items {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendItem(out, &page.Items[i])
	}
	if page.Next == nil {
		out = append(out, `],"next":null`...)
	} else {
		out = appendText(out, `],"next":`, *page.Next)
	}
	return append(appendText(out, `,"asOf":`, page.AsOf), '}')
}

func appendItem(out []byte, it *inbox.Item) []byte {
	out = appendText(out, `{"id":`, it.ID)
	out = appendText(out, `,"source":`, it.Source)
	out = appendText(out, `,"kind":`, it.Kind)
	out = appendText(out, `,"severity":`, string(it.Severity))
	out = appendText(out, `,"title":`, it.Title)
	out = appendText(out, `,"body":`, it.Body)
	out = appendText(out, `,"link":`, it.Link)
	if out = append(out, `,"data":`...); it.Data == nil {
		out = append(out, "null"...)
	}
	out = append(out, it.Data...)
	out = appendText(out, `,"dedupeKey":`, it.DedupeKey)
	out = appendTime(out, `,"createdAt":`, &it.CreatedAt)
	out = appendTime(out, `,"readAt":`, it.ReadAt)
	out = appendTime(out, `,"resolvedAt":`, it.ResolvedAt)
	out = appendTime(out, `,"snoozedUntil":`, it.SnoozedUntil)
	out = appendTime(out, `,"expiresAt":`, &it.ExpiresAt)
	return append(out, '}')
}

func appendText(out []byte, name, text string) []byte {
	out, _ = jsontext.AppendQuote(append(out, name...), text) // fails only for text that is not UTF-8
	return out
}

func appendTime(out []byte, name string, t *time.Time) []byte {
	if out = append(out, name...); t == nil {
		return append(out, "null"...)
	}
	return append(t.UTC().AppendFormat(append(out, '"'), time.RFC3339Nano), '"')
}
