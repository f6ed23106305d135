package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"github.com/spf13/cobra"
)

// terminal returns a new one, on which the text has been typed.
func terminal(t *testing.T, typed string) *os.File {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skip("there are no terminals:", err)
	}
	t.Cleanup(func() { keyboard.Close() })
	var number uint32
	for _, request := range []uintptr{syscall.TIOCSPTLCK, syscall.TIOCGPTN} {
		if _, _, errno := syscall.Syscall(syscall.SYS_IOCTL, keyboard.Fd(), request, uintptr(unsafe.Pointer(&number))); errno != 0 {
			t.Fatal(errno)
		}
	}
	in, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { in.Close() })
	fmt.Fprint(keyboard, typed)
	return in
}

func TestOnlyAYesOnATerminalIsConsent(t *testing.T) {
	for typed, want := range map[string]bool{"y\n": true, "YES\n": true, "\n": false, "n\n": false, "\x04": false} {
		var shown strings.Builder
		c := &cobra.Command{}
		c.SetContext(t.Context())
		c.SetIn(terminal(t, typed))
		c.SetErr(&shown)
		agreed, err := (&consent{command: c, implied: true}).obtain(func(out io.Writer) (bool, error) {
			_, err := fmt.Fprintln(out, "To be removed: all.")
			return true, err
		})
		if agreed != want || (err == nil) != want {
			t.Errorf("%q gives %t and %v", typed, agreed, err)
		}
		wantText(t, shown.String(), "To be removed: all.\nThis cannot be undone")
	}
}
