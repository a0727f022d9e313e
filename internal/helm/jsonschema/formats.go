package jsonschema

import (
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"
)

// formatPatterns holds the formats that a regular expression can tell.
var formatPatterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	const (
		pointer    = `(/([^~]|~[01])*)?`
		number     = `(0|[1-9][0-9]*)`
		prerelease = `(` + number + `|[0-9]*[A-Za-z-][0-9A-Za-z-]*)`
		label      = `[0-9A-Za-z]([0-9A-Za-z-]{0,61}[0-9A-Za-z])?`
	)
	patterns := map[string]*regexp.Regexp{}
	for name, pattern := range map[string]string{
		"json-pointer":          pointer,
		"relative-json-pointer": number + `(#|` + pointer + `)`,
		"uuid":                  `[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`,
		"semver": number + `(\.` + number + `){2}` +
			`(-` + prerelease + `(\.` + prerelease + `)*)?(\+[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?`,
		"duration":     `P(\d+W|(\d+Y)?(\d+M)?(\d+D)?(T(\d+H)?(\d+M)?(\d+S)?)?)`,
		"hostname":     label + `(\.` + label + `)*\.?`,
		"email":        `"[^"\\]*"|[\w!#$%&'*+/=?^{|}~` + "`" + `-]+(\.[\w!#$%&'*+/=?^{|}~` + "`" + `-]+)*`,
		"uri-template": `([^{}]|\{[^{}/]*\})*`,
	} {
		patterns[name] = regexp.MustCompile(`^(?:` + pattern + `)$`)
	}
	return patterns
})

// hasFormat is true of every text for a format that Helm does not know.
func hasFormat(format, text string) bool {
	switch format {
	case "json-pointer", "relative-json-pointer", "uuid", "semver":
		return formatPatterns()[format].MatchString(text)
	case "duration":
		return formatPatterns()[format].MatchString(text) && text != "P" && !strings.HasSuffix(text, "T")
	case "period":
		start, end, _ := strings.Cut(text, "/")
		return hasFormat("date-time", start) && (hasFormat("date-time", end) || hasFormat("duration", end)) ||
			hasFormat("duration", start) && hasFormat("date-time", end)
	case "hostname":
		return formatPatterns()[format].MatchString(text) && len(strings.TrimSuffix(text, ".")) <= 253
	case "email":
		return isEmail(text)
	case "ipv4", "ipv6":
		address, err := netip.ParseAddr(text)
		return err == nil && address.Zone() == "" && address.Is4() == (format == "ipv4")
	case "date":
		_, err := time.Parse(time.DateOnly, text)
		return err == nil
	case "time":
		return isTime(text)
	case "date-time":
		date, clock, _ := strings.Cut(strings.ToUpper(text), "T")
		return hasFormat("date", date) && isTime(clock)
	case "uri", "iri":
		parsed, ok := parseURI(text)
		return ok && parsed.IsAbs()
	case "uri-reference", "iri-reference":
		_, ok := parseURI(text)
		return ok && !strings.Contains(text, `\`)
	case "uri-template":
		parsed, ok := parseURI(text)
		return ok && formatPatterns()[format].MatchString(parsed.Path)
	case "regex":
		_, err := regexp.Compile(text)
		return err == nil
	}
	return true
}

func parseURI(text string) (*url.URL, bool) {
	parsed, err := url.Parse(text)
	if err != nil {
		return nil, false
	}
	host := parsed.Hostname()
	return parsed, !strings.Contains(host, ":") || strings.HasPrefix(parsed.Host, "[") && hasFormat("ipv6", host)
}

func isEmail(text string) bool {
	at := strings.LastIndexByte(text, '@')
	if at < 0 || at > 64 || len(text) > 254 || at > 0 && !formatPatterns()["email"].MatchString(text[:at]) {
		return false
	}
	domain := text[at+1:]
	if !strings.HasPrefix(domain, "[") || !strings.HasSuffix(domain, "]") {
		return hasFormat("hostname", domain)
	}
	address, isNew := strings.CutPrefix(domain[1:len(domain)-1], "IPv6:")
	if isNew {
		return hasFormat("ipv6", address)
	}
	return hasFormat("ipv4", address)
}

// isTime takes a leap second too, in the last minute of a day.
func isTime(text string) bool {
	text = strings.ToUpper(text)
	if len(text) < len("15:04:05Z") || text[2] != ':' || strings.Contains(text, ",") {
		return false
	}
	isLeap := text[6:8] == "60"
	if isLeap {
		text = text[:6] + "59" + text[8:]
	}
	parsed, err := time.Parse("15:04:05Z07:00", text)
	_, offset := parsed.Zone()
	const day = 24 * 60 * 60
	return err == nil &&
		max(offset, -offset) < day &&
		!strings.HasSuffix(text, ":60") &&
		(!isLeap || parsed.UTC().Format("15:04") == "23:59")
}
