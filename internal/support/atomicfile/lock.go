package atomicfile

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"syscall"
	"time"
)

// Lock makes the processes that read, change and write a file take turns. It
// waits for the folder of the file, since writing replaces the file itself. The
// file need not exist.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	resolved, err := resolve(path)
	if err != nil {
		return nil, failure(path, err)
	}
	lock := lockOf(filepath.Dir(resolved))
	_, err = lock.TryLockContext(ctx, 10*time.Millisecond)
	// A file system without locks is no reason to refuse all work on it.
	if err != nil && !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.ENOLCK) {
		return nil, fmt.Errorf("cannot lock %s: %w", path, err)
	}
	return func() { _ = lock.Close() }, nil // The lock ends with the process in any case.
}
