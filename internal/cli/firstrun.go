package cli

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/intray-go/intray/internal/db"
	"github.com/intray-go/intray/internal/source"
	"github.com/intray-go/intray/problem"
)

// localSource is who posts from a terminal on the private database.
const localSource source.Name = "cli"

// prepareLocalUse leaves in the data folder what commands in another terminal need.
func (s *server) prepareLocalUse(ctx context.Context, pool *pgxpool.Pool) error {
	token, err := source.Add(ctx, db.NewPool(pool), source.Source{Name: localSource, Unattended: true})
	if err == nil {
		err = s.keep(sourceTokenFile, token)
	}
	if err != nil && problem.Code(err) != "source_exists" {
		return err
	}
	return errors.Join(s.keep(publicURLFile, s.config.PublicURL), s.keep(serverURLFile, localURL(s.listener)))
}
