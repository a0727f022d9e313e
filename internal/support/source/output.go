package source

import "sort"

// output is a piece of what a program or a template printed. It is in no file, so its places
// have the line of what made it, and negative columns that tell them from all others.
type output struct {
	// The columns from -first down are its own, up to those of the next output.
	first  int
	column int
	what   string
}

// Output returns a Pos that is located at entry, and also tells which piece of a
// program's output it stands for.
func (s *Set) Output(entry Pos, what string) Pos {
	return s.addOutput(s.outputAt(entry).column, what, 1).Pos(0, entry)
}

// Numbers gives each node of one printed object a place of its own, by which it can be found again after any edit that keeps it.
type Numbers struct{ first, count int }

// Number returns the Numbers for so many nodes. Printed tells what they belong to.
func (s *Set) Number(what string, count int) Numbers { return s.addOutput(0, what, count) }

func (s *Set) addOutput(column int, what string, count int) Numbers {
	s.mu.Lock()
	defer s.mu.Unlock()
	first := s.numbered + 1
	s.numbered += count
	s.outputs = append(s.outputs, output{first, column, what})
	return Numbers{first, count}
}

// Pos returns the place of the node that has a number, from 0 on. It is located on the line of another place.
func (n Numbers) Pos(number int, line Pos) Pos { return Pos{line.line, -n.first - number} }

// Has reports whether p is the place of one of the nodes.
func (n Numbers) Has(p Pos) bool {
	number := -p.Public().column - n.first
	return 0 <= number && number < n.count
}

// IsPrinted reports whether p comes from Output or from Numbers.
func (p Pos) IsPrinted() bool { return p.Public().column < 0 }

// Printed returns what Output or Number was told of p, or "" if p is in a file.
func (s *Set) Printed(p Pos) string { return s.outputAt(p).what }

func (s *Set) outputAt(p Pos) output {
	column := p.Public().column
	if column >= 0 {
		return output{column: column}
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	if -column > s.numbered {
		return output{} // It is of another Set.
	}
	after := sort.Search(len(s.outputs), func(i int) bool { return s.outputs[i].first > -column })
	return s.outputs[after-1]
}

// NoteContent records that the value at a place, such as an entry of a generator's files, is the content of a file.
func (s *Set) NoteContent(at Pos, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.contents == nil {
		s.contents = map[Pos]string{}
	}
	s.contents[at.Public()] = name
}

// ContentOf returns the name that NoteContent was given for a place, or "".
func (s *Set) ContentOf(at Pos) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.contents[at.Public()]
}
