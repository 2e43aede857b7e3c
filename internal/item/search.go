package item

import (
	"strings"
	"unicode"
)

// searched is one text, since each match has a fixed cost. What parts them is
// neither white space nor typed, so no match spans the two.
const searched = "(title || chr(1) || body)"

// plainPart returns a piece of text that every match has, in lower case, or ""
// if there is none worth looking for. Finding it takes a third of the time that
// the pattern does. It is ASCII without i, k and s, which have other cases outside ASCII.
func plainPart(text string) (longest string) {
	const shortest = 3
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("iksIKS", r) }) {
		if len(part) >= max(shortest, len(longest)) {
			longest = strings.ToLower(part)
		}
	}
	return longest
}

// searchPattern returns a PostgreSQL regular expression that finds text in any
// letter case, or "" for blank text. The cases come from Go's Unicode tables,
// since ILIKE knows only ASCII in a database with the C locale.
func searchPattern(text string) string {
	var pattern strings.Builder
	for i, word := range strings.Fields(text) {
		if i > 0 {
			pattern.WriteString(`[\s\u00a0\u3000]+`)
		}
		for _, r := range word {
			pattern.WriteString(anyCase(r))
		}
	}
	return sharpS.Replace(pattern.String())
}

// ß has no capital of one letter in common use: Straße is STRASSE.
var sharpS = func() *strings.Replacer {
	double, sharp := anyCase('s')+anyCase('s'), anyCase('ß')
	either := "(?:" + double + "|" + sharp + ")"
	return strings.NewReplacer(double, either, sharp, either)
}()

func anyCase(r rune) string {
	// Turkish pairs these four otherwise than other languages do.
	if strings.ContainsRune("iIİı", r) {
		return "[iIİı]"
	}
	first := r
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		first = min(first, other)
	}
	cases := []rune{first}
	for other := unicode.SimpleFold(first); other != first; other = unicode.SimpleFold(other) {
		cases = append(cases, other)
	}
	switch {
	case len(cases) > 1:
		return "[" + string(cases) + "]"
	case r <= unicode.MaxASCII && !unicode.IsDigit(r):
		return `\` + string(r)
	}
	return string(r)
}
