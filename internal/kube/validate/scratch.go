package validate

import (
	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/support/diag"
)

// scratch is the memory that judging one object takes. Most objects are sound, and then the next can use it again.
type scratch struct {
	reader apiobject.Reader
	fields []field
	// unreported stands for the error of a rule that holds, so that callers need not ask before they add a hint.
	unreported diag.Problem
}

// newField returns a copy of f.
func (s *scratch) newField(f field) *field {
	const fewest, most = 256, 1 << 14
	if len(s.fields) == cap(s.fields) {
		s.fields = make([]field, 0, min(max(2*cap(s.fields), fewest), most))
	}
	s.fields = append(s.fields, f)
	return &s.fields[len(s.fields)-1]
}

// recycle frees all of it. Nothing may point to the fields or the data any more.
func (s *scratch) recycle() {
	s.reader.Recycle()
	s.unreported = diag.Problem{}
	clear(s.fields)
	s.fields = s.fields[:0]
}
