package delivery

import (
	"context"

	"github.com/intray-go/intray/away"
)

// The steps that tests take by hand.

const MaxMissed = maxMissed

func (s *Service) Scan(ctx context.Context) (bool, error) { return s.scan(ctx) }

func (s *Service) CheckChannels(ctx context.Context) (bool, error) { return s.checkChannels(ctx) }

// NextDigest takes the first channel's next digest through the outbox, asking no directory or sender.
func (s *Service) NextDigest(ctx context.Context) (digest away.Digest, err error) {
	box := s.couriers[0].outbox
	e, err := box.lease(ctx, leaseTerm)
	if e == nil {
		return digest, err
	}
	if err := s.fill(ctx, &digest, box.channel, e); err != nil {
		return digest, err
	}
	return digest, box.sent(ctx, e)
}
