package outtree

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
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
	// RecordName has no extension, so that kubectl, Flux and Argo CD pass over it.
	RecordName   = ".kply-outputs"
	recordHeader = "# The files that kply wrote here. --prune removes no others.\n"
)

// record holds each file that kply wrote, by name. On disk each is a line: the checksum, a space,
// the name as Go quotes it, and a space and its origin in JSON. Earlier releases wrote no origin.
type record map[string]output

type output struct {
	// sum is its SHA-256.
	sum    string
	origin origin
}

// origin tells what an output was made from.
type origin struct {
	Repository string   `json:"repository,omitempty"`
	Paths      []string `json:"paths,omitempty"`
	// Parent is the output that holds the definition of this one's source, if any.
	Parent string `json:"parent,omitempty"`
}

func (r record) text() []byte {
	text := []byte(recordHeader)
	for _, name := range slices.Sorted(maps.Keys(r)) {
		text = fmt.Appendf(text, "%s %q", r[name].sum, name)
		if from := r[name].origin; from.Paths != nil {
			encoded, _ := json.Marshal(from) // Strings always encode.
			text = fmt.Appendf(text, " %s", encoded)
		}
		text = append(text, '\n')
	}
	return text
}

// add passes over a line that it does not understand, such as the mark of
// a merge conflict. That can only keep a file from being removed.
func (r record) add(line string) {
	sum, rest, _ := strings.Cut(line, " ")
	quoted, err := strconv.QuotedPrefix(rest)
	if err != nil || len(sum) != 2*sha256.Size {
		return
	}
	name, _ := strconv.Unquote(quoted) // It is a quoted text.
	written := output{sum: sum}
	rest = rest[len(quoted):]
	if rest == "" || json.Unmarshal([]byte(rest), &written.origin) == nil {
		r[name] = written
	}
}

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func readRecord(root *os.Root) (record, error) {
	r := record{}
	info, err := root.Lstat(RecordName)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return r, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s in %s is not a plain file", RecordName, root.Name())
	}
	file, err := root.Open(RecordName)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, 1<<24)
	for lines.Scan() {
		r.add(lines.Text())
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("cannot read %s in %s: %w", RecordName, root.Name(), err)
	}
	return r, nil
}

func (r record) write(folder *atomicfile.Folder) error {
	if err := folder.Stage(RecordName, r.text()); err != nil {
		return err
	}
	failed, err := folder.Commit()
	return errors.Join(err, failed[RecordName])
}

// matches reports whether a file is as kply wrote it.
func (r record) matches(root *os.Root, name string) bool {
	if r[name].sum == "" {
		return false
	}
	file, err := root.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return err == nil && hex.EncodeToString(hash.Sum(nil)) == r[name].sum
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
