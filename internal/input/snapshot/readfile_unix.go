//go:build unix

package snapshot

import (
	"syscall"

	"github.com/kply/kply/internal/support/budget"
)

// readFile makes three system calls where os.ReadFile makes ten, which matters since files are many and small.
func (disk) readFile(path string, size int64) ([]byte, error) {
	// Should the file have become a pipe, opening it must not wait for a writer.
	file, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err == nil {
		// A read that stops short of the buffer, at the size expected, has all there is.
		buffer := make([]byte, size+1)
		n, err := syscall.Read(file, buffer)
		_ = syscall.Close(file) // Nothing was written.
		if err == nil && n == int(size) {
			return buffer[:n], nil
		}
	}
	return budget.New(budget.Aside).ReadFile(path)
}
