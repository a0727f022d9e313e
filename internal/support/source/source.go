// Package source gives every YAML node a file, a line and a column.
//
// yaml.Node has no field for a file. So, as in go/token, each file of a Set
// owns a range of line numbers, and Node.Line holds a number from that range.
// Read it only through Of and Set.Locate.
package source

import (
	"cmp"
	"fmt"
	"sort"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// Pos is a place in one of the files of a Set. The zero Pos is nowhere.
type Pos struct{ line, column int }

// Of returns the place where n was written. A nil node is nowhere.
func Of(n *yaml.Node) Pos {
	if n == nil {
		return Pos{}
	}
	return Pos{n.Line, n.Column}
}

// Known reports whether p is somewhere.
func (p Pos) Known() bool { return p.line > 0 }

// Or returns p, or fallback if p is nowhere.
func (p Pos) Or(fallback Pos) Pos { return cmp.Or(p, fallback) }

// Below returns the place some lines further down the same file.
func (p Pos) Below(lines int) Pos { return Pos{p.line + lines, p.column} }

// Stamp records p as the place of n, which must not be shared yet, and returns n.
func (p Pos) Stamp(n *yaml.Node) *yaml.Node {
	n.Line, n.Column = p.line, p.column
	return n
}

// Location is a place in a file. Lines and columns count from 1, columns in
// characters; 0 means unknown.
type Location struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

// String returns file:line:column, as far as they are known.
func (l Location) String() string {
	switch {
	case l.Line == 0:
		return l.File
	case l.Column == 0:
		return fmt.Sprintf("%s:%d", l.File, l.Line)
	}
	return fmt.Sprintf("%s:%d:%d", l.File, l.Line, l.Column)
}

// File is a text that positions point into.
type File struct {
	// Name is the path that messages show.
	Name string
	// Text is UTF-8, with lines ending in LF.
	Text string
	// Recoded means that the file was saved as UTF-16 or with CR alone before a
	// "---" line, so that tools which search its bytes find no such line.
	Recoded bool

	base int

	judged   sync.Once
	quotable []string
}

// Quotable returns the lines that messages may show. judge finds them, once for all messages.
func (f *File) Quotable(judge func(*File) []string) []string {
	f.judged.Do(func() { f.quotable = judge(f) })
	return f.quotable
}

// Pos returns the place of a line and column of f. Line 0 is the file as a whole.
func (f *File) Pos(line, column int) Pos { return Pos{f.base + line, column} }

// LineBase is what a parser adds to a line of f to get a value for Node.Line.
func (f *File) LineBase() int { return f.base }

// Set holds the files of one run. The zero Set is empty and ready for
// concurrent use.
type Set struct {
	mu    sync.RWMutex
	files []*File
	used  int
	// outputs holds the pieces of what was printed, and numbered is how many places they have.
	outputs  []output
	numbered int
	// concealed holds the lines that no message may quote.
	concealed map[int]bool
	// contents holds the name of the file whose content is the value at a place.
	contents map[Pos]string
}

// Add registers a file.
func (s *Set) Add(name, text string) *File {
	// YAML parsers count more kinds of line break than LF, and may point past
	// the last line. No text has more lines than bytes.
	return s.add(&File{Name: name, Text: text}, len(text)+2)
}

// AddUnquoted registers a file of the given size whose lines no message may show.
func (s *Set) AddUnquoted(name string, size int) *File {
	return s.add(&File{Name: name}, size+2)
}

func (s *Set) add(f *File, lines int) *File {
	s.mu.Lock()
	defer s.mu.Unlock()
	f.base = s.used + 1
	s.used = f.base + lines
	s.files = append(s.files, f)
	return f
}

// File returns the file that p points into, or nil.
func (s *Set) File(p Pos) *File {
	s.mu.RLock()
	defer s.mu.RUnlock()
	after := sort.Search(len(s.files), func(i int) bool { return s.files[i].base > p.line })
	if after == 0 {
		return nil
	}
	return s.files[after-1]
}

// Locate resolves p. Nowhere gives the zero Location.
func (s *Set) Locate(p Pos) Location {
	f := s.File(p)
	if f == nil {
		return Location{}
	}
	return Location{File: f.Name, Line: p.line - f.base, Column: s.outputAt(p).column}
}

// Lines splits the text of f into lines, without their ends.
func (f *File) Lines() []string {
	return strings.Split(strings.TrimSuffix(f.Text, "\n"), "\n")
}
