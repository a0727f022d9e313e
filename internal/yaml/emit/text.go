package emit

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/scalar"
)

// lineWidth is the column after which a line is folded at its next space.
const lineWidth = 80

// text writes a string and ends the line.
func (p *printer) text(s string, traits scalar.Traits, from cursor) {
	start := len(p.out)
	switch style := scalar.V2.Style(s, traits); {
	case style == 0:
		p.write(s)
		if from.column+len(s) > lineWidth {
			p.fold(start, len(p.out), traits, from, false)
		}
	case style == yaml.LiteralStyle:
		p.literal(s, traits, from.indent)
		return
	case style == yaml.SingleQuotedStyle && traits&scalar.Separator != 0:
		p.separated(s, traits, from)
	default:
		p.quoted(s, style)
		from.column++
		p.fold(start+1, len(p.out)-1, traits, from, style == yaml.DoubleQuotedStyle)
	}
	p.out = append(p.out, '\n')
}

// fold breaks what has just been written into lines, at spaces that lie strictly
// inside out[start:end]. A run of spaces can be broken only if escapes are allowed.
func (p *printer) fold(start, end int, traits scalar.Traits, from cursor, escapes bool) {
	// The lines are built after the text, and then moved over it.
	written := len(p.out)
	rest, closing := p.out[start:end], p.out[end:]
	for column := from.column; ; {
		i := foldPoint(rest, skip(rest, lineWidth+1-column, traits), escapes)
		if i < 0 {
			break
		}
		p.out = append(append(p.out, rest[:i]...), '\n')
		p.pad(from.indent)
		rest = rest[i+1:]
		column = from.indent
		if rest[0] == ' ' {
			p.write(`\`)
			column++
		}
	}
	if len(p.out) > written {
		p.out = append(append(p.out, rest...), closing...)
		p.out = append(p.out[:start], p.out[written:]...)
	}
}

// foldPoint returns the first space of line, from an offset on, that can become
// a line break, or -1.
func foldPoint(line []byte, offset int, escapes bool) int {
	for i := max(offset, 1); i < len(line)-1; i++ {
		found := bytes.IndexByte(line[i:len(line)-1], ' ')
		if found < 0 {
			break
		}
		i += found
		if line[i-1] != ' ' && (escapes || line[i+1] != ' ') {
			return i
		}
	}
	return -1
}

// skip returns the offset in line that lies a number of columns in, or beyond.
func skip(line []byte, columns int, traits scalar.Traits) int {
	if traits&scalar.Wide == 0 {
		return columns
	}
	offset := 0
	for ; columns > 0 && offset < len(line); columns-- {
		_, size := utf8.DecodeRune(line[offset:])
		offset += size
	}
	return offset
}

func width(written []byte, traits scalar.Traits) int {
	if traits&scalar.Wide == 0 {
		return len(written)
	}
	return utf8.RuneCount(written)
}

// hasBreak reports whether s holds anything that YAML 1.1 takes for a line break.
func hasBreak(s string, traits scalar.Traits) bool {
	return traits&(scalar.Newline|scalar.Separator) != 0 || traits&scalar.Unprintable != 0 && strings.Contains(s, "\r")
}

// cutLine splits s at its first newline or separator. The break is "" if there is none.
func cutLine(s string, traits scalar.Traits) (line, lineBreak, rest string) {
	i := strings.IndexByte(s, '\n')
	if traits&scalar.Separator != 0 {
		i = strings.IndexAny(s, lineBreaks)
	}
	if i < 0 {
		return s, "", ""
	}
	_, size := utf8.DecodeRuneInString(s[i:])
	return s[:i], s[i : i+size], s[i+size:]
}

const lineBreaks = "\n\u2028\u2029"

func (p *printer) literal(s string, traits scalar.Traits, indent int) {
	p.write("|")
	if first, _ := utf8.DecodeRuneInString(s); first == ' ' || first == '\n' || scalar.IsSeparator(first) {
		p.out = append(p.out, '0'+step)
	}
	body := strings.TrimRight(s, lineBreaks)
	finalBreaks := utf8.RuneCountInString(s[len(body):])
	switch {
	case finalBreaks == 0:
		p.write("-")
	case finalBreaks > 1 || body == "":
		p.write("+")
	}
	p.write("\n")
	for s != "" {
		var line, lineBreak string
		line, lineBreak, s = cutLine(s, traits)
		if line != "" {
			p.pad(indent)
			p.write(line)
		}
		p.write(lineBreak)
	}
	if finalBreaks == 0 {
		p.write("\n")
	}
}

// separated writes between single quotes a text whose separators start new lines.
func (p *printer) separated(s string, traits scalar.Traits, from cursor) {
	p.write("'")
	from.column++
	for first := true; s != ""; first = false {
		var line, lineBreak string
		line, lineBreak, s = cutLine(s, traits)
		if line != "" && !first {
			p.pad(from.indent)
			from.column = from.indent
		}
		start := len(p.out)
		p.doubleApostrophes(line)
		p.fold(start, len(p.out), traits, from, false)
		p.write(lineBreak)
	}
	p.write("'")
}

// quoted writes s between quotes, on one line.
func (p *printer) quoted(s string, style yaml.Style) {
	if style == yaml.SingleQuotedStyle {
		p.write("'")
		p.doubleApostrophes(s)
		p.write("'")
		return
	}
	p.write(`"`)
	// The library means to escape byte order marks, but looks for them only at
	// the start. One there makes it escape every character.
	escapeAll := strings.HasPrefix(s, "\uFEFF")
	start := 0
	for i, r := range s {
		if escapeAll || r == '"' || r == '\\' || !scalar.IsPrintable(r) || scalar.IsSeparator(r) {
			p.out = appendEscape(append(p.out, s[start:i]...), r)
			start = i + utf8.RuneLen(r)
		}
	}
	p.write(s[start:])
	p.write(`"`)
}

func (p *printer) doubleApostrophes(s string) {
	for {
		i := strings.IndexByte(s, '\'')
		if i < 0 {
			p.write(s)
			return
		}
		p.out = append(append(p.out, s[:i+1]...), '\'')
		s = s[i+1:]
	}
}

var shortEscapes = [256]byte{
	0: '0', '\a': 'a', '\b': 'b', '\t': 't', '\n': 'n', '\v': 'v', '\f': 'f', '\r': 'r',
	0x1B: 'e', '"': '"', '\\': '\\', 0xA0: '_',
}

func appendEscape(dst []byte, r rune) []byte {
	switch {
	case r <= 0xFF && shortEscapes[r] != 0:
		return append(dst, '\\', shortEscapes[r])
	case r <= 0xFF:
		return fmt.Appendf(dst, `\x%02X`, r)
	case r == '\u2028':
		return append(dst, `\L`...)
	case r == '\u2029':
		return append(dst, `\P`...)
	case r <= 0xFFFF:
		return fmt.Appendf(dst, `\u%04X`, r)
	}
	return fmt.Appendf(dst, `\U%08X`, r)
}
