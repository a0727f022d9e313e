package validate

import (
	"encoding/base64"
	"net"
	"net/mail"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/kply/kply/internal/kube/validate/celrule"
)

const unknownFormat gap = "with a format that kply does not know"

// format holds a text to the format of its CRD. The server ignores a format that it does not know.
func format(f *field, text string) {
	var fits bool
	var example string
	switch name := strings.ReplaceAll(f.schema.Format, "-", ""); name {
	case "byte":
		fits, example = parses(base64.StdEncoding.DecodeString(text)), "aGk="
	case "date":
		fits, example = parses(time.Parse(time.DateOnly, text)), "2025-01-31"
	case "datetime":
		fits, example = parses(celrule.ParseTime(text)), "2025-01-31T12:00:00Z"
	case "duration":
		// Beside Go's syntax, the server takes any text with a number and a unit in it, as in "3 days".
		fits, example = parses(time.ParseDuration(text)) || hasNumberWithUnit(text), "1h30m"
	case "ipv4":
		fits, example = ipAddress(text) == "" && strings.Contains(text, "."), "10.0.0.1"
	case "ipv6":
		fits, example = ipAddress(text) == "" && strings.Contains(text, ":"), "fd00::1"
	case "cidr":
		fits, example = cidr(text) == "", "10.0.0.0/8"
	case "mac":
		fits, example = parses(net.ParseMAC(text)), "02:00:00:00:00:01"
	case "uri":
		fits, example = parses(url.ParseRequestURI(text)), "https://example.com/a"
	case "email":
		fits, example = parses(mail.ParseAddress(text)), "a@example.com"
	case "hostname":
		fits, example = isHostname(text), "a.example.com"
	case "uuid", "uuid3", "uuid4", "uuid5":
		fits, example = isUUID(text, strings.TrimPrefix(name, "uuid")), "123e4567-e89b-42d3-a456-426614174000"
	case "bsonobjectid", "creditcard", "hexcolor", "isbn", "isbn10", "isbn13", "rgbcolor", "ssn":
		f.skip(unknownFormat)
		return
	default:
		return
	}
	if !fits {
		f.expected("the format " + f.schema.Format + ", as in " + example)
	}
}

func parses[T any](_ T, err error) bool { return err == nil }

func hasNumberWithUnit(text string) bool {
	afterNumbers := strings.FieldsFunc("_"+text, unicode.IsDigit)[1:]
	for _, after := range afterNumbers {
		if unit := strings.ToLower(strings.TrimSpace(after)); strings.IndexAny(unit, "nuµmshdw") == 0 {
			return true
		}
	}
	return false
}

// isHostname takes letters and symbols of any script, as the server does.
func isHostname(text string) bool {
	for label := range strings.SplitSeq(text, ".") {
		if label == "" || len(label) > 63 || label[0] == '-' || strings.ContainsFunc(label, func(r rune) bool {
			return r != '-' && !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Symbol)
		}) {
			return false
		}
	}
	return len(text) <= 255
}

func isUUID(text, version string) bool {
	digits := strings.ToLower(strings.ReplaceAll(text, "-", ""))
	return len(digits) == 32 && strings.Trim(digits, "0123456789abcdef") == "" && strings.HasPrefix(digits[12:], version)
}
