package source

import "math/bits"

// secretShift is added to the column of a value that came from a Secret, and is far
// beyond any real one. The mark is part of the position because every edit that
// keeps a value keeps its position.
const secretShift = 1 << (bits.UintSize - 2)

// Secret returns p marked as the place of a Secret's value, or of a copy of one.
func (p Pos) Secret() Pos { return Pos{p.line, p.Public().column + secretShift} }

// Public returns p without the mark of Secret.
func (p Pos) Public() Pos {
	if p.IsSecret() {
		p.column -= secretShift
	}
	return p
}

// IsSecret reports whether p has the mark of Secret.
func (p Pos) IsSecret() bool { return p.column > secretShift/2 }

// AsSecretAs returns p, marked if the place of what it was made from is.
func (p Pos) AsSecretAs(from Pos) Pos {
	if from.IsSecret() {
		return p.Secret()
	}
	return p
}

// Conceal keeps messages from quoting the line of p, and some lines below it. It is for
// a value that turns out to end in a Secret, once other positions point at its line.
func (s *Set) Conceal(p Pos, below int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.concealed == nil {
		s.concealed = map[int]bool{}
	}
	for line := range below + 1 {
		s.concealed[p.line+line] = true
	}
}

// IsConcealed reports whether Conceal has been called for the line of p.
func (s *Set) IsConcealed(p Pos) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.concealed[p.line]
}
