package account

import (
	"context"
	"time"

	"github.com/intray-go/intray/access"
	"github.com/intray-go/intray/internal/account/hostjwt"
	"github.com/intray-go/intray/problem"
)

// subject is what the database knows of the user whom a JWT names.
type subject struct {
	known, disabled bool
	name, email     string
	signedOut       time.Time
}

func (a *Authenticator) loadJWT(ctx context.Context, token string) (person access.Identity, err error) {
	claims, err := a.options.JWT.Verify(ctx, token)
	if err != nil {
		return person, err
	}
	stored, err := a.subjects.Ask(ctx, claims.User)
	if err != nil {
		return person, err
	}
	if err := stored.admits(claims); err != nil {
		return person, err
	}
	// An odd name or address is no reason to keep someone from their inbox.
	if cleanName(&claims.Name) != nil {
		claims.Name = ""
	}
	if cleanEmail(&claims.Email) != nil {
		claims.Email = ""
	}
	if a.options.HostDirectory == nil && stored.lacks(claims) {
		_, err = a.enrolments.Ask(ctx, claims)
	}
	return access.Identity{User: claims.User, Credential: jwtCredential(claims.User, stored.signedOut), ExpiresAt: claims.ExpiresAt, CanVote: true}, err
}

func (s subject) admits(claims hostjwt.Claims) error {
	switch {
	case s.disabled:
		return errDisabled
	case s.signedOut.Equal(neverSignedOut) || claims.IssuedAt.After(s.signedOut):
		return nil
	case claims.IssuedAt.IsZero():
		return problem.Unauthenticated("this user has been signed out, so their JWTs need the claim iat to show that they were issued since")
	}
	return problem.Unauthenticated("this JWT was not issued after its user was signed out, at %s; get a new one", s.signedOut.UTC().Format(time.RFC3339))
}

func (s subject) lacks(claims hostjwt.Claims) bool {
	return !s.known || claims.Name != "" && claims.Name != s.name || claims.Email != "" && claims.Email != s.email
}

func (a *Authenticator) fetchSubjects(ctx context.Context, users []string) (subjects []subject, err error) {
	err = a.pool.Read(ctx, func(row access.Row) error {
		var s subject
		err := row.Scan(&s.known, &s.disabled, &s.name, &s.email, &s.signedOut)
		subjects = append(subjects, s)
		return err
	}, `SELECT id IS NOT NULL, disabled IS TRUE, coalesce(name, ''), coalesce(email, ''),
			coalesce((SELECT at FROM intray.sign_out WHERE user_id = who), $2::timestamptz)
		FROM unnest($1::text[]) WITH ORDINALITY asked (who, n)
		LEFT JOIN LATERAL (SELECT id, disabled, name, email FROM intray.account WHERE id = who LIMIT 1) a ON true
		ORDER BY n`, users, neverSignedOut)
	return subjects, err
}

// enrol makes the users known, with the names and addresses that their JWTs give.
func (a *Authenticator) enrol(ctx context.Context, batch []hostjwt.Claims) ([]struct{}, error) {
	var (
		users, names, emails []string
		issued               []int64
	)
	for _, claims := range batch {
		users, names, emails = append(users, claims.User), append(names, claims.Name), append(emails, claims.Email)
		issued = append(issued, max(claims.IssuedAt.Unix(), 0))
	}
	return make([]struct{}, len(batch)), a.pool.Tx(ctx, func(q access.Querier) error {
		_, err := q.Exec(ctx, `INSERT INTO intray.account AS a (id, name, email)
			SELECT DISTINCT ON (id) * FROM unnest($1::text[], $2::text[], $3::text[]) shown (id, name, email) ORDER BY id
			ON CONFLICT (id) DO UPDATE SET name = coalesce(nullif(excluded.name, ''), a.name), email = coalesce(nullif(excluded.email, ''), a.email)`,
			users, names, emails)
		if err != nil {
			return err
		}
		// A user who was erased since their JWT was checked must not come back by it.
		_, err = q.Exec(ctx, `DELETE FROM intray.account WHERE created_at = now() AND id = ANY (ARRAY(
			SELECT who FROM unnest($1::text[], $2::bigint[]) shown (who, issued)
			WHERE (SELECT at FROM intray.sign_out WHERE user_id = who) >= to_timestamp(issued)))`, users, issued)
		return err
	})
}
