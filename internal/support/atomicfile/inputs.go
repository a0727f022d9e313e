package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
)

// Inputs are the files that some output was made from, and so may not replace.
// They are known by identity, whatever name or link leads to them. A nil Inputs has none.
type Inputs struct {
	bySize func() map[int64][]fs.FileInfo
}

// NewInputs calls list for the paths of the files, and only once a file is about to be replaced.
func NewInputs(list func() []string) *Inputs {
	return &Inputs{sync.OnceValue(func() map[int64][]fs.FileInfo {
		files := map[int64][]fs.FileInfo{}
		for _, path := range list() {
			if info, err := os.Stat(path); err == nil {
				files[info.Size()] = append(files[info.Size()], info)
			}
		}
		return files
	})}
}

// Has reports whether a file, which may be nil, is one of the inputs.
func (in *Inputs) Has(file fs.FileInfo) bool {
	return in != nil && file != nil && file.Mode().IsRegular() &&
		slices.ContainsFunc(in.bySize()[file.Size()], func(input fs.FileInfo) bool { return os.SameFile(input, file) })
}

func (in *Inputs) check(file fs.FileInfo) error {
	if in.Has(file) {
		return errors.New("it is an input of the build")
	}
	return nil
}
