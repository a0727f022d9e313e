package source

// output is a piece of what a program printed. It is in no file, so its place
// is that of the entry which ran the program.
type output struct {
	column int
	what   string
}

// Output returns a Pos that is located at entry, and also tells which piece of a
// program's output it stands for.
func (s *Set) Output(entry Pos, what string) Pos {
	column := s.outputAt(entry).column
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outputs = append(s.outputs, output{column, what})
	return Pos{entry.line, -len(s.outputs)}
}

// Printed returns what Output was told of p, or "" if p is in a file.
func (s *Set) Printed(p Pos) string { return s.outputAt(p).what }

func (s *Set) outputAt(p Pos) output {
	if p = p.Public(); p.column >= 0 {
		return output{column: p.column}
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	if n := -p.column; n <= len(s.outputs) {
		return s.outputs[n-1]
	}
	return output{} // It is of another Set.
}
