// Package redact keeps the credentials in URLs out of messages.
package redact

import (
	"regexp"
	"strings"
	"sync"
)

// URL returns a URL without its user, password, query and fragment.
func URL(address string) string {
	address = patterns().userinfo.ReplaceAllString(address, "://")
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		return address[:end]
	}
	return address
}

// Text hides the credentials of every URL in a text: the user and password,
// and the values of all parameters but those of git URLs.
func Text(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	p := patterns()
	return p.address.ReplaceAllStringFunc(text, func(address string) string {
		if !strings.Contains(address, "://git@") {
			address = p.userinfo.ReplaceAllString(address, "://***@")
		}
		address, query, found := strings.Cut(address, "?")
		if !found {
			return address
		}
		parameters := strings.Split(query, "&")
		for i, parameter := range parameters {
			switch key, _, hasValue := strings.Cut(parameter, "="); {
			case key == "ref" || key == "version" || key == "timeout" || key == "submodules":
			case hasValue:
				parameters[i] = key + "=***"
			default:
				parameters[i] = "***"
			}
		}
		return address + "?" + strings.Join(parameters, "&")
	})
}

type urlPatterns struct{ address, userinfo *regexp.Regexp }

var patterns = sync.OnceValue(func() urlPatterns {
	return urlPatterns{
		address: regexp.MustCompile(`://[^\s"]*[^\s"',:\]]`),
		// The first form is a password with an unescaped "/", "?" or "#". It is
		// told from a port by not being a number.
		userinfo: regexp.MustCompile(`://(?:[^/?#@:\[]+:[0-9]*[^/?#@0-9][^@]*@(?:[^/?#]*@)?|[^/?#]*@)`),
	}
})
