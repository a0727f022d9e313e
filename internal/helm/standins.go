package helm

// What probes put in place of a value. Each stand-in has the type of the value, so that templates still take it.

import (
	"cmp"
	"encoding/base64"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kply/kply/internal/helm/values"
)

type standIn func(data any) any

// replacing returns stand-ins for some values.
func replacing(group []*values.Value, with standIn) map[*values.Value]any {
	replaced := make(map[*values.Value]any, len(group))
	for _, value := range group {
		replaced[value] = with(value.Data)
	}
	return replaced
}

// scrambled changes every letter and digit and keeps the rest, so that a URL or a list stays one. It flips a boolean.
func scrambled(data any) any {
	switch data := data.(type) {
	case string:
		return strings.Map(nextCharacter, data)
	case bool:
		return !data
	case int64:
		return int64(scrambledNumber(float64(data)))
	case float64:
		return scrambledNumber(data)
	}
	return data
}

func nextCharacter(r rune) rune {
	// Hexadecimal digits stay such, and no number comes to start with 0.
	for _, ring := range [...]string{"123456789", "abcdef", "ghijklmnopqrstuvwxyz", "ABCDEF", "GHIJKLMNOPQRSTUVWXYZ", "éè"} {
		if i := strings.IndexRune(ring, r); i >= 0 {
			next, _ := utf8.DecodeRuneInString(cmp.Or(ring[i+utf8.RuneLen(r):], ring))
			return next
		}
	}
	switch {
	case r == '0':
		return '1'
	case r >= utf8.RuneSelf:
		return 'é'
	}
	return r
}

func scrambledNumber(number float64) float64 {
	const largest = 1e18 // It fits an int64.
	text := strings.Map(nextCharacter, strconv.FormatFloat(math.Mod(number, largest), 'f', -1, 64))
	changed, _ := strconv.ParseFloat(text, 64) // It has only other digits.
	return changed
}

// scrambledWithin is scrambled for the text that a string holds in base64, if it does.
func scrambledWithin(data any) any {
	text, _ := data.(string)
	inner, err := base64.StdEncoding.DecodeString(text)
	if err != nil || text == "" || !utf8.Valid(inner) {
		return scrambled(data)
	}
	return base64.StdEncoding.EncodeToString([]byte(strings.Map(nextCharacter, string(inner))))
}

// masked tells nothing of a string or a number, not even its length.
func masked(data any) any {
	switch data.(type) {
	case string:
		return "hidden"
	case int64:
		return int64(1)
	case float64:
		return 1.0
	}
	return data
}

// nudged is a change that shows wherever the value is printed, and breaks as few templates as can be.
func nudged(data any) any {
	switch data := data.(type) {
	case nil:
		return "x"
	case string:
		if other := scrambled(data); other != data && !strings.Contains(data, "{{") {
			return other
		}
		return "x" + data
	case values.Map:
		return map[string]any{"x": "x"}
	case values.List:
		return []any{"x"}
	}
	return scrambled(data)
}

// repunctuated is scrambled with another length, and other punctuation where URLs, lists and lines have none.
func repunctuated(data any) any {
	text, isText := scrambledWithin(data).(string)
	if !isText {
		return scrambled(scrambled(data))
	}
	if text != scrambled(data) {
		inner, _ := base64.StdEncoding.DecodeString(text) // It has just been encoded.
		return base64.StdEncoding.EncodeToString(append(inner, "1x1"...))
	}
	return "1" + strings.Map(func(r rune) rune {
		if strings.ContainsRune("!$%&()*+;<>?^_~", r) {
			return 'x'
		}
		return r
	}, text)
}
