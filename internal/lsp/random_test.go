package lsp

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/check"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/testing/randomcluster"
)

var sessionCount = flag.Uint64("sessions", 24, "how many random sessions of edits to try")

// typist edits a repository through an editor. mirror has on disk what the editor shows.
type typist struct {
	*editor
	*rand.Rand
	mirror string
	// names holds the files to pick from, and original what those were at first.
	names    []string
	original map[string]string
}

func TestPublishedFindingsAreThoseOfAFreshCheck(t *testing.T) {
	count := *sessionCount
	if testing.Short() {
		count /= 4
	}
	found := 0
	for seed := range count {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			y := newTypist(t, seed)
			for range 12 {
				// Edits that come in a burst cancel each other.
				for range 1 + y.IntN(3) {
					y.edit()
				}
				want := y.freshFindings()
				expect(t, y.settled(), want)
				found += len(want)
				y.askSomething()
				if t.Failed() {
					return
				}
			}
		})
	}
	if found < int(count) {
		t.Errorf("only %d files had findings, so little was compared", found)
	}
}

func newTypist(t *testing.T, seed uint64) *typist {
	y := &typist{Rand: rand.New(rand.NewPCG(seed, 1)), original: map[string]string{}}
	change := randomcluster.New(seed)
	dirs := [2]string{}
	for i := range dirs {
		if seed%4 == 0 {
			dirs[i] = writeFleet(t)
		} else {
			dirs[i] = t.TempDir()
			must(t, os.CopyFS(dirs[i], change.Before.Files))
		}
		commitAll(t, dirs[i], "remote add origin "+randomcluster.URL)
	}
	y.mirror = dirs[1]
	t.Chdir(y.mirror)
	y.editor = openEditor(t, dirs[0])

	for _, pattern := range []string{"*/*.yaml", "*/*/*.yaml", "*/*/*/*.yaml"} {
		names, err := filepath.Glob(pattern)
		must(t, err)
		y.names = append(y.names, names...)
	}
	for _, name := range y.names {
		y.original[name] = y.text(name)
	}
	if seed%4 != 0 {
		y.settled()
		for _, name := range change.Paths() {
			if file := change.After.Files[name]; file != nil {
				y.typeText(name, string(file.Data))
			}
		}
	}
	return y
}

func (y *typist) edit() {
	name := y.names[y.IntN(len(y.names))]
	if open := slices.Sorted(maps.Keys(y.texts)); len(open) > 0 && y.IntN(2) == 0 {
		name = open[y.IntN(len(open))]
	}
	_, isOpen := y.texts[name]
	switch choice := y.IntN(10); {
	case choice < 3:
		y.typeText(name, y.original[name])
	case choice == 3 && isOpen:
		writeFile(y, y.dir, name, y.text(name))
		y.notify("textDocument/didSave", documentParams{y.document(name)})
	case choice == 4 && isOpen:
		if y.IntN(2) == 0 || !exists(y.dir, name) {
			writeFile(y, y.dir, name, y.text(name))
		}
		y.close(name)
		writeFile(y, y.mirror, name, y.text(name))
	case choice == 5 && !isOpen:
		y.changeOnDisk(name)
	default:
		y.typeText(name, y.mistyped(y.text(name)))
	}
}

func (y *typist) typeText(name, text string) {
	y.write(name, text)
	writeFile(y, y.mirror, name, text)
}

// changeOnDisk changes the size too, since a clock may not tick between two writes of a test.
func (y *typist) changeOnDisk(name string) {
	if exists(y.dir, name) && y.IntN(3) == 0 {
		must(y, os.Remove(filepath.Join(y.dir, name)))
		must(y, os.Remove(filepath.Join(y.mirror, name)))
	} else {
		text := y.mistyped(y.text(name)) + strings.Repeat("\n", 100+len(y.text(name)))
		writeFile(y, y.dir, name, text)
		writeFile(y, y.mirror, name, text)
	}
	y.notify("workspace/didChangeWatchedFiles", struct{}{})
}

// mistyped returns a text with a line dropped, doubled or moved down by a comment, or with a character dropped or added.
func (y *typist) mistyped(text string) string {
	lines := strings.SplitAfter(strings.TrimRight(text, "\n")+"\n", "\n")
	i := y.IntN(len(lines) - 1)
	line := []rune(lines[i])
	column := y.IntN(len(line))
	lines[i] = []string{
		"", lines[i] + lines[i], "# é😀\n" + lines[i],
		string(line[:column]) + string(line[column+1:]), string(line[:column]) + "x" + string(line[column:]),
	}[y.IntN(5)]
	return strings.Join(lines, "")
}

// askSomething must get an answer, wherever the cursor is. It also has the server evaluate text that is not the editor's.
func (y *typist) askSomething() {
	name := y.names[y.IntN(len(y.names))]
	at := positionParams{y.document(name), position{y.IntN(20), y.IntN(30)}}
	for _, method := range []string{"hover", "definition", "references", "completion"} {
		y.call("textDocument/"+method, at, new(any))
	}
}

func (y *typist) freshFindings() map[string][]diagnostic {
	result, err := kply.Check(y.Context(), kply.CheckOptions{})
	findings := diag.Of(err)
	if err == nil {
		findings = result.Findings
	} else if errors.Is(err, check.ErrNothing) {
		findings = nil
	}
	files, err := snapshot.Disk(snapshot.Options{})
	must(y, err)
	defer files.Close()

	p := &places{files: files, encoding: utf16Encoding, opened: y.dir, texts: map[string][]string{}}
	byFile := map[string][]diagnostic{}
	for _, d := range findings {
		uri, converted := p.diagnostic(d)
		byFile[y.nameOf(uri)] = append(byFile[y.nameOf(uri)], converted)
	}
	return byFile
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

func writeFile(t testing.TB, dir, name, text string) {
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(text), 0o666))
}
