package stream

import (
	"context"
	"errors"
	"net"
	"os"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// hangUps notices clients leaving, with one goroutine for all sockets. A
// goroutine that waited in Read would be most of an idle stream's memory.
type hangUps struct {
	epoll atomic.Pointer[syscall.RawConn] // nil until run has begun
}

// watch has gone called with id when the client hangs up. It returns false if
// it cannot, as for a TLS connection. Closing conn ends the watch.
func (h *hangUps) watch(conn net.Conn, id int64) bool {
	epoll := h.epoll.Load()
	socket, ok := conn.(syscall.Conn)
	if !ok || epoll == nil {
		return false
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return false
	}
	event := unix.EpollEvent{Events: unix.EPOLLRDHUP | unix.EPOLLONESHOT, Fd: int32(id), Pad: int32(id >> 32)} // the id's two halves
	added := false
	_ = (*epoll).Control(func(set uintptr) { // neither runs its function if the file is closed
		_ = raw.Control(func(fd uintptr) { added = unix.EpollCtl(int(set), unix.EPOLL_CTL_ADD, int(fd), &event) == nil })
	})
	return added
}

// run reports hang-ups until ctx ends.
func (h *hangUps) run(ctx context.Context, gone func(id int64)) error {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return err
	}
	// As a non-blocking file, the set is itself watched by Go's own poller.
	err = unix.SetNonblock(fd, true)
	file := os.NewFile(uintptr(fd), "hang-ups")
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	epoll, unusable := file.SyscallConn()
	if err = errors.Join(err, unusable); err != nil {
		return err
	}
	h.epoll.Store(&epoll)

	events := make([]unix.EpollEvent, 128)
	return epoll.Read(func(set uintptr) (done bool) {
		for {
			n, err := unix.EpollWait(int(set), events, 0)
			if n <= 0 && !errors.Is(err, unix.EINTR) {
				return false
			}
			for _, event := range events[:max(n, 0)] {
				gone(int64(event.Pad)<<32 | int64(uint32(event.Fd)))
			}
		}
	})
}
