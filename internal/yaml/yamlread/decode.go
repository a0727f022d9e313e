package yamlread

import (
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// Decode registers the bytes of a file as UTF-8 text with LF line ends. It takes
// ownership of data, which must not be written afterwards.
func Decode(files *source.Set, name string, data []byte) (*source.File, error) {
	text := unsafe.String(unsafe.SliceData(data), len(data))
	recoded := false
	if text != "" && text[0] >= utf8.RuneSelf { // No byte order mark starts with ASCII.
		decoded, _, err := transform.String(unicode.BOMOverride(transform.Nop), text)
		if err != nil {
			return nil, diag.Errorf(files.Add(name, "").Pos(0, 0), "cannot decode the file: %w", err)
		}
		recoded = !strings.HasSuffix(text, decoded)
		// The decoder puts U+FFFD for what is damaged, which must not pass for data.
		if i := strings.IndexRune(decoded, utf8.RuneError); recoded && i >= 0 && !hasUTF16RuneError(text) {
			return nil, diag.Errorf(files.Add(name, decoded).Pos(lineAndColumn(decoded, i)), "text is not valid UTF-16").
				Hint("save the file as UTF-8")
		}
		text = decoded
	}
	if strings.Contains(text, "\r") {
		// kustomize replaces CRLF before its parser does, so CR CR LF is one break.
		text = strings.ReplaceAll(text, "\r\n", "\n")
		recoded = recoded || strings.Contains(text, "\r---")
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	}
	if !utf8.ValidString(text) {
		f := files.Add(name, strings.ToValidUTF8(text, string(utf8.RuneError)))
		return nil, diag.Errorf(f.Pos(lineAndColumn(text, firstInvalidByte(text))), "text is not valid UTF-8").
			Hint("save the file as UTF-8")
	}
	f := files.Add(name, text)
	f.Recoded = recoded
	return f, nil
}

func hasUTF16RuneError(encoded string) bool {
	return strings.Contains(encoded, "\xFD\xFF") || strings.Contains(encoded, "\xFF\xFD")
}

func firstInvalidByte(text string) int {
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			return i
		}
	}
	return len(text)
}
