package watchdog

import (
	"os"

	"golang.org/x/sys/unix"
)

// windowSize is a multiple of every page size.
const windowSize = 64 << 10

// mappedWriter appends to a file through shared memory. A write lasts as soon as it is made, and seldom takes a system call.
// The file ends in zeros, up to a multiple of windowSize.
type mappedWriter struct {
	file *os.File
	size int64
	// window maps the end of the file, and free is the part of it that is not yet written.
	window, free []byte
}

func (w *mappedWriter) Write(data []byte) (written int, err error) {
	for written < len(data) {
		if len(w.free) == 0 {
			err = w.grow()
		}
		if err != nil {
			return written, err
		}
		copied := copy(w.free, data[written:])
		w.free = w.free[copied:]
		written += copied
	}
	return written, nil
}

func (w *mappedWriter) grow() error {
	err := w.file.Truncate(w.size + windowSize)
	if err != nil {
		return err
	}
	window, err := unix.Mmap(int(w.file.Fd()), w.size, windowSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return err
	}
	if w.window != nil {
		_ = unix.Munmap(w.window) // It would only stay mapped.
	}
	w.size += windowSize
	w.window = window
	w.free = window
	return nil
}
