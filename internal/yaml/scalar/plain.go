package scalar

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/kply/kply/internal/yaml/node"
)

// PlainTag returns the tag that yaml v3's parser gives a plain scalar.
func PlainTag(text string) string {
	if text == "<<" {
		return node.TagMerge
	}
	return impliedTag(text)
}

// mayBeTyped holds the first bytes of the texts that are not strings in YAML 1.1 or 1.2.
var mayBeTyped = [256]bool{
	'+': true, '-': true, '.': true, '~': true,
	'0': true, '1': true, '2': true, '3': true, '4': true, '5': true, '6': true, '7': true, '8': true, '9': true,
	'f': true, 'F': true, 'n': true, 'N': true, 'o': true, 'O': true, 't': true, 'T': true, 'y': true, 'Y': true,
}

// impliedTag returns the tag that yaml v3 finds in a text.
func impliedTag(text string) string {
	if text != "" && !mayBeTyped[text[0]] {
		return node.TagString
	}
	switch text {
	case "", "~", "null", "Null", "NULL":
		return node.TagNull
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return node.TagBool
	}
	switch {
	case text[0] > '9':
		return node.TagString
	case isSmallDecimal(text):
		return node.TagInt
	}
	if _, ok := parseTime(text); ok {
		return node.TagTimestamp
	}
	if !mayBeNumber(text) {
		return node.TagString
	}
	if _, ok := parseInt(text); ok {
		return node.TagInt
	}
	if _, ok := parseFloat(text); ok {
		return node.TagFloat
	}
	return node.TagString
}

// impliedTag11 is impliedTag for yaml v2, which reads YAML 1.1.
func impliedTag11(text string) string {
	if _, ok := parseOldBool(text); ok {
		return node.TagBool
	}
	tag := impliedTag(text)
	if tag == node.TagInt && strings.ContainsRune(text, 'o') && strings.ContainsAny(text[1:], "+-") {
		return node.TagString // Only v3 takes a sign after the 0o.
	}
	return tag
}

// parseOldBool reads the words that are booleans in YAML 1.1 only.
func parseOldBool(text string) (value, ok bool) {
	switch text {
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
		return true, true
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF":
		return false, true
	}
	return false, false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func allDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return text != ""
}

// isSmallDecimal reports whether text is a natural number that fits an int64
// and is spelled as JSON would spell it.
func isSmallDecimal(text string) bool {
	return len(text) <= 18 && allDigits(text) && (text[0] != '0' || len(text) == 1)
}

// mayBeNumber turns away most quantities, versions and flags, for each of which
// strconv would allocate an error.
func mayBeNumber(text string) bool {
	if strings.HasPrefix(text, "--") || strings.Count(text, ".") > 1 {
		return false
	}
	for i := range len(text) {
		switch c := text[i] | 0x20; {
		case isDigit(text[i]), 'a' <= c && c <= 'f':
		case strings.IndexByte("+-._xXoO", text[i]) < 0:
			_, special := parseNonFinite(text)
			return special
		}
	}
	return true
}

// parseInt returns in decimal an integer that fits 64 bits, signed or not.
func parseInt(text string) (decimal string, ok bool) {
	if isSmallDecimal(text) {
		return text, true
	}
	if strings.Contains(text, ".") {
		return "", false
	}
	digits, base := strings.ReplaceAll(text, "_", ""), 0
	// After these prefixes the libraries accept a sign.
	if rest, binary := strings.CutPrefix(digits, "0b"); binary {
		digits, base = rest, 2
	} else if rest, octal := strings.CutPrefix(digits, "0o"); octal {
		digits, base = rest, 8
	}
	if i, err := strconv.ParseInt(digits, base, 64); err == nil {
		return strconv.FormatInt(i, 10), true
	}
	u, err := strconv.ParseUint(digits, base, 64)
	return strconv.FormatUint(u, 10), err == nil
}

func parseFloat(text string) (float64, bool) {
	if f, ok := parseNonFinite(text); ok {
		return f, true
	}
	if text[0] != '.' {
		text = strings.ReplaceAll(text, "_", "")
	}
	// Go's syntax adds hexadecimal floats and the words for infinity to YAML's.
	if strings.ContainsAny(text, "xXnN") {
		return 0, false
	}
	f, err := strconv.ParseFloat(text, 64)
	return f, err == nil
}

func parseNonFinite(text string) (float64, bool) {
	switch text {
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return math.Inf(1), true
	case "-.inf", "-.Inf", "-.INF":
		return math.Inf(-1), true
	case ".nan", ".NaN", ".NAN":
		return math.NaN(), true
	}
	return 0, false
}

func parseTime(text string) (time.Time, bool) {
	if len(text) < len("2006-1-2") || text[4] != '-' || !allDigits(text[:4]) {
		return time.Time{}, false
	}
	layout := "2006-1-2"
	if i := strings.IndexAny(text, "Tt "); i >= 0 {
		layout += text[i:i+1] + "15:4:5.999999999"
		if text[i] != ' ' {
			layout += "Z07:00"
		}
	}
	t, err := time.Parse(layout, text)
	return t, err == nil
}

// isSexagesimal reports whether text is a YAML 1.1 number in base 60, such as
// 12:30. The libraries read those as strings, but quote them when they write.
func isSexagesimal(text string) bool {
	if text != "" && (text[0] == '+' || text[0] == '-') {
		text = text[1:]
	}
	if text == "" || !isDigit(text[0]) {
		return false
	}
	const digits = "0123456789_"
	whole, fraction, _ := strings.Cut(text, ".")
	first, places, ok := strings.Cut(whole, ":")
	if !ok || strings.TrimLeft(first, digits) != "" || strings.TrimLeft(fraction, digits) != "" {
		return false
	}
	for place := range strings.SplitSeq(places, ":") {
		if !allDigits(place) || len(place) > 2 || len(place) == 2 && place[0] > '5' {
			return false
		}
	}
	return true
}
