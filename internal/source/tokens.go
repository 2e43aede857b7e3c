package source

import (
	"context"
	"database/sql"
	"errors"

	"github.com/intray-go/intray/access"
	"github.com/intray-go/intray/internal/bus"
	"github.com/intray-go/intray/internal/revoke"
	"github.com/intray-go/intray/internal/secret"
	"github.com/intray-go/intray/problem"
)

// TokenPrefix starts every source token, and no other credential.
const TokenPrefix = "intray_src_" //nolint:gosec // not a secret

var errUnknownToken = problem.Unauthenticated("this source token is unknown or was rotated; get one with: intray source add NAME")

// Tokens finds the source behind a token.
type Tokens struct {
	pool  access.Querier
	cache *revoke.Cache[Source]
}

// NewTokens returns Tokens that forget a token when the bus says that it ended.
func NewTokens(pool access.Querier, b *bus.Bus) *Tokens {
	return &Tokens{pool, revoke.NewCache[Source](b)}
}

// Find returns the token's source, or a 401 problem.
func (t *Tokens) Find(ctx context.Context, token string) (Source, error) {
	return t.cache.Get(ctx, token, t.load)
}

func (t *Tokens) load(ctx context.Context, token string) (revoke.Fact[Source], error) {
	s, err := scan(t.pool.QueryRow(ctx, "SELECT "+columns+" FROM intray.source WHERE token_hash = $1::bytea", secret.Hash(token)))
	if errors.Is(err, sql.ErrNoRows) {
		err = errUnknownToken
	}
	return revoke.Fact[Source]{Value: s, Credential: credentialOf(s.Name)}, err
}

func credentialOf(name Name) string { return "source:" + string(name) }
