package load

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// newAlarm returns a sleep that is exact to some microseconds. Go's own wakes
// up to a millisecond late, which a pace would count against the server.
func newAlarm() (sleep func(time.Duration) error, stop func() error, err error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil, func() error { return nil }, err
	}
	timer := os.NewFile(uintptr(fd), "alarm")
	return func(d time.Duration) error {
		if d <= 0 {
			return nil
		}
		if err := unix.TimerfdSettime(fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}, nil); err != nil {
			return err
		}
		_, err := timer.Read(make([]byte, 8))
		return err
	}, timer.Close, nil
}
