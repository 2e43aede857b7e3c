//go:build !linux

package load

import "time"

func newAlarm() (sleep func(time.Duration) error, stop func() error, err error) {
	return func(d time.Duration) error { time.Sleep(d); return nil }, func() error { return nil }, nil
}
