package scalar

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// Traits is the set of the kinds of character in a text that bear on how it is written.
type Traits uint8

// A text of printable ASCII without : and # has no traits.
const (
	Newline Traits = 1 << iota
	tab
	colon
	hash
	// Wide is any byte outside ASCII.
	Wide
	// Separator is U+2028 or U+2029, which YAML 1.1 takes for line breaks.
	Separator
	// Unprintable is a character other than a tab or newline that the libraries
	// write only as an escape.
	Unprintable
	// Invalid is a byte that is not UTF-8.
	Invalid
)

// Short names for the table below.
const (
	x = Unprintable
	w = Wide
)

var byteTraits = [256]Traits{
	x, x, x, x, x, x, x, x, x, tab, Newline, x, x, x, x, x,
	x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x,
	'#': hash, ':': colon, 0x7F: x,
	w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w,
	w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w,
	w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w,
	w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w,
}

// Scan returns the traits of s.
func Scan(s string) Traits {
	var t Traits
	rest := s
	for ; len(rest) >= 8; rest = rest[8:] {
		t |= byteTraits[rest[0]] | byteTraits[rest[1]] | byteTraits[rest[2]] | byteTraits[rest[3]] |
			byteTraits[rest[4]] | byteTraits[rest[5]] | byteTraits[rest[6]] | byteTraits[rest[7]]
	}
	for i := range len(rest) {
		t |= byteTraits[rest[i]]
	}
	if t&Wide != 0 {
		t |= wideTraits(s)
	}
	return t
}

func wideTraits(s string) Traits {
	if !utf8.ValidString(s) {
		return Invalid
	}
	var t Traits
	for _, r := range s {
		switch {
		case r < utf8.RuneSelf:
		case IsSeparator(r):
			t |= Separator
		case !IsPrintable(r):
			t |= Unprintable
		}
	}
	return t
}

// IsSeparator reports whether r is Unicode's line or paragraph separator.
func IsSeparator(r rune) bool { return r == '\u2028' || r == '\u2029' }

// IsPrintable reports whether the libraries can write r as it is within a line.
// They escape everything beyond the basic plane, such as emoji.
func IsPrintable(r rune) bool {
	return ' ' <= r && r <= '~' || 0xA0 <= r && r <= 0xFFFD && r != 0xFEFF
}

// IsWord is a quick test that most keys and short values pass. If s does, both
// libraries write it in the plain style.
func IsWord(s string, t Traits) bool {
	return t == 0 && s != "" && isASCIILetter(s[0]) && s[len(s)-1] != ' ' && !isKeyword(s)
}

// isKeyword reports whether s is a word for null or a boolean in YAML 1.1.
func isKeyword(s string) bool {
	if len(s) > len("false") {
		return false
	}
	_, isOldBool := parseOldBool(s)
	return isOldBool || impliedTag(s) != node.TagString
}

// Library is a major version of the YAML library. They differ in small ways.
type Library uint8

const (
	// V2 writes kustomize's output.
	V2 Library = iota
	// V3 writes and reads its nodes.
	V3
)

// Style returns the style in which the library writes the Go string s, which
// has the given traits, within a block collection. Zero is the plain style.
func (l Library) Style(s string, t Traits) yaml.Style {
	switch {
	case t&Newline != 0:
		if t.fitBlock(s) && (l == V3 || t&tab == 0) {
			return yaml.LiteralStyle
		}
	case t&(tab|Unprintable) != 0, s == "", mayBeTyped[s[0]] && l.looksTyped(s, t):
	case t&Separator != 0:
		if !hasSeparatorNextToSpace(s) {
			return yaml.SingleQuotedStyle
		}
	case t.fitPlain(s):
		return 0
	default:
		return yaml.SingleQuotedStyle
	}
	return yaml.DoubleQuotedStyle
}

// looksTyped reports whether s needs quotes to remain a string.
func (l Library) looksTyped(s string, t Traits) bool {
	if isASCIILetter(s[0]) {
		return isKeyword(s)
	}
	return impliedTag11(s) != node.TagString ||
		l == V3 && impliedTag(s) != node.TagString ||
		t&colon != 0 && isSexagesimal(s)
}

// fitPlain reports whether s, a printable line, can stand in a block collection
// without quotes.
func (t Traits) fitPlain(s string) bool {
	if last := s[len(s)-1]; last == ' ' || last == ':' {
		return false
	}
	if !isASCIILetter(s[0]) && startsWithSyntax(s) {
		return false
	}
	return (t&colon == 0 || !strings.Contains(s, ": ")) && (t&hash == 0 || !strings.Contains(s, " #"))
}

func startsWithSyntax(s string) bool {
	switch s[0] {
	case ' ', '!', '"', '#', '%', '&', '\'', '*', ',', '>', '@', '[', ']', '`', '{', '|', '}':
		return true
	case '-', '?':
		return len(s) == 1 || s[1] == ' ' || strings.HasPrefix(s, "---")
	}
	return strings.HasPrefix(s, "...")
}

// fitBlock reports whether yaml v3 would write s, which is not empty, after | or >.
func (t Traits) fitBlock(s string) bool {
	if t&Unprintable != 0 || s[len(s)-1] == ' ' {
		return false
	}
	if t&Separator != 0 && (strings.Contains(s, " \u2028") || strings.Contains(s, " \u2029")) {
		return false
	}
	// Newlines are far rarer than spaces, so this beats a search for the pair.
	for {
		i := strings.IndexByte(s, '\n')
		if i < 0 {
			return true
		}
		if i > 0 && s[i-1] == ' ' {
			return false
		}
		s = s[i+1:]
	}
}

func hasSeparatorNextToSpace(s string) bool {
	s = strings.ReplaceAll(s, "\u2029", "\u2028")
	return strings.Contains(s, " \u2028") || strings.Contains(s, "\u2028 ")
}
