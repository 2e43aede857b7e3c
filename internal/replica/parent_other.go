//go:build !linux

package replica

import "syscall"

func dieWithParent() *syscall.SysProcAttr { return nil }
