package diag

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Respelling mends a typo on the line of a Diagnostic.
type Respelling struct {
	// Column is where Written starts.
	Column         int
	Written, Meant string
}

// suggestion matches what DidYouMean says, also with a kind before the name.
var suggestion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`did you mean (?:\w+ )?("(?:[^"\\]|\\.)+")`) })

// RespellingOf returns the fix for a Diagnostic that suggests one word, if just one word of its line can be meant.
func RespellingOf(d Diagnostic) (Respelling, bool) {
	said := []string{d.Hint}
	for _, related := range d.Related {
		said = append(said, related.Message)
	}
	suggested := suggestion().FindAllStringSubmatch(strings.Join(said, "\n"), -1)
	if len(suggested) != 1 {
		return Respelling{}, false
	}
	meant, err := strconv.Unquote(suggested[0][1])
	if err != nil || strings.ContainsFunc(meant, isBetweenWords) {
		return Respelling{}, false
	}

	fixes := d.nearMissesOf(meant)
	isInToken := func(r Respelling) bool { return d.Column <= r.Column && r.Column < d.EndColumn }
	if slices.ContainsFunc(fixes, isInToken) {
		fixes = slices.DeleteFunc(fixes, func(r Respelling) bool { return !isInToken(r) })
	}
	if len(fixes) != 1 {
		return Respelling{}, false
	}
	return fixes[0], true
}

// nearMissesOf finds them among the words of the line, which end at its comment. Of a path, the last name may be one.
func (d Diagnostic) nearMissesOf(meant string) (fixes []Respelling) {
	line, _, _ := strings.Cut(d.Source, " #")
	end := 0
	for word := range strings.FieldsFuncSeq(line, isBetweenWords) {
		end += strings.Index(line[end:], word) + len(word)
		if !strings.Contains(meant, "/") {
			word = word[strings.LastIndexByte(word, '/')+1:]
		}
		if word != "" && (Nearest(word, []string{meant}) != "" || IsTypo(word, meant)) {
			column := utf8.RuneCountInString(line[:end-len(word)]) + 1
			fixes = append(fixes, Respelling{Column: column, Written: word, Meant: meant})
		}
	}
	return fixes
}

func isBetweenWords(c rune) bool {
	return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !isSeparator(c) && c != '/'
}
