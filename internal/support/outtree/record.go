package outtree

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/kply/kply/internal/support/atomicfile"
)

const (
	// recordName has no extension, so that kubectl, Flux and Argo CD pass over it.
	recordName   = ".kply-outputs"
	recordHeader = "# The files that kply wrote here. --prune removes no others.\n"
)

// record maps the name of each file that kply wrote to its SHA-256. On disk each
// is a line: the checksum, a space, and the name as Go quotes it.
type record map[string]string

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// readRecord passes over lines that it does not understand, such as the marks of
// a merge conflict. That can only keep a file from being removed.
func readRecord(root *os.Root) (record, error) {
	r := record{}
	info, err := root.Lstat(recordName)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return r, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s in %s is not a plain file", recordName, root.Name())
	}
	file, err := root.Open(recordName)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		sum, quoted, _ := strings.Cut(lines.Text(), " ")
		if name, err := strconv.Unquote(quoted); err == nil && len(sum) == 2*sha256.Size {
			r[name] = sum
		}
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("cannot read %s in %s: %w", recordName, root.Name(), err)
	}
	return r, nil
}

func (r record) write(folder *atomicfile.Folder) error {
	text := []byte(recordHeader)
	for _, name := range slices.Sorted(maps.Keys(r)) {
		text = fmt.Appendf(text, "%s %q\n", r[name], name)
	}
	if err := folder.Stage(recordName, text); err != nil {
		return err
	}
	failed, err := folder.Commit()
	return errors.Join(err, failed[recordName])
}

// matches reports whether a file is as kply wrote it.
func (r record) matches(root *os.Root, name string) bool {
	if r[name] == "" {
		return false
	}
	file, err := root.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return err == nil && hex.EncodeToString(hash.Sum(nil)) == r[name]
}

// hasUnder reports whether kply wrote something in a folder.
func (r record) hasUnder(dir string) bool {
	for name := range r {
		if dir == "." || strings.HasPrefix(name, dir+"/") {
			return true
		}
	}
	return false
}
