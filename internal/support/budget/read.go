package budget

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/kply/kply/internal/support/source"
)

// ReadAll is io.ReadAll that pays for the text as it comes.
func (b *Budget) ReadAll(r io.Reader) ([]byte, error) {
	// One buffer that grew would leave several times its size behind.
	var blocks [][]byte
	for size := 4 << 10; ; size = min(2*size, 1<<20) {
		block := make([]byte, size)
		n := 0
		var err error
		for more := 0; n < size && err == nil; n += more {
			more, err = r.Read(block[n:])
		}
		if !b.Spend(source.Pos{}, int64(n)*PerByte) {
			return nil, b.Err()
		}
		blocks = append(blocks, block[:n])
		if errors.Is(err, io.EOF) {
			return bytes.Join(blocks, nil), nil
		} else if err != nil {
			return bytes.Join(blocks, nil), err
		}
	}
}

// ReadFile is os.ReadFile that pays for the text, and refuses a pipe or a device.
func (b *Budget) ReadFile(path string) ([]byte, error) {
	// Opening a pipe would otherwise wait for a writer.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	data, err := b.ReadAll(file)
	if errors.Is(err, ErrExceeded) {
		err = &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return data, err
}
