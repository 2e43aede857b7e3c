//go:build !linux

package stream

import (
	"context"
	"net"
)

// hangUps watches nothing on this system, so each socket has a goroutine.
type hangUps struct{}

func (*hangUps) watch(net.Conn, int64) bool { return false }

func (*hangUps) run(context.Context, func(int64)) error { return nil }
