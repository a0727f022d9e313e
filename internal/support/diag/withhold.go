package diag

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Hidden is shown in place of a Secret's value.
const Hidden = "(hidden)"

// Withhold keeps a text out of every message that r concludes, errors included.
// It is for a name or a key that was made from a Secret's value.
func (r *Reporter) Withhold(text string) {
	if r.withheld == nil {
		r.withheld = map[string]bool{}
	}
	r.withheld[text] = true
}

// WithheldIn returns those of the texts given to Withhold that are part of another.
func (r *Reporter) WithheldIn(whole string) (texts []string) {
	for text := range r.withheld {
		if text != "" && strings.Contains(whole, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// Withheld returns err with some texts taken out of its messages.
func Withheld(err error, texts ...string) error {
	spellings := spellingsOf(texts)
	return amend(err, func(p *Problem) { p.cause = reworded{hide(p.Error(), spellings), p.cause} })
}

type reworded struct {
	message string
	cause   error
}

func (e reworded) Error() string { return e.message }

func (e reworded) Unwrap() error { return e.cause }

func (r *Reporter) withheldFrom(all []Diagnostic) []Diagnostic {
	if len(all) == 0 || len(r.withheld) == 0 {
		return all
	}
	spellings := spellingsOf(slices.Collect(maps.Keys(r.withheld)))
	for i := range all {
		d := &all[i]
		d.Message, d.Hint = hide(d.Message, spellings), hide(d.Hint, spellings)
		for j := range d.Related {
			d.Related[j].Message = hide(d.Related[j].Message, spellings)
		}
	}
	return all
}

// spellingsOf returns texts as %s and %q print them, the longest first. A single
// character is left out: it is no secret, and may be a word of the message.
func spellingsOf(texts []string) []string {
	var spellings []string
	for _, text := range texts {
		if len(text) > 1 {
			quoted := strconv.Quote(text)
			spellings = append(spellings, text, quoted[1:len(quoted)-1])
		}
	}
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(spellings)
}

// hide replaces each of the texts, except where it is only a part of a word.
func hide(message string, texts []string) string {
	for _, text := range texts {
		if !strings.Contains(message, text) {
			continue
		}
		parts := strings.Split(message, text)
		var out strings.Builder
		for i, part := range parts[:len(parts)-1] {
			out.WriteString(part)
			if joinsWord(part, text) || joinsWord(text, parts[i+1]) {
				out.WriteString(text)
			} else {
				out.WriteString(Hidden)
			}
		}
		message = out.String() + parts[len(parts)-1]
	}
	return message
}

// HasWord reports whether a text holds another, and not only as a part of a word.
func HasWord(text, word string) bool { return hide(text, []string{word}) != text }

func joinsWord(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(after)
	return unicode.In(last, unicode.Letter, unicode.Digit) && unicode.In(first, unicode.Letter, unicode.Digit)
}
