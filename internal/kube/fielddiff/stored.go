package fielddiff

import (
	"slices"
	"strings"

	"github.com/kply/kply/internal/yaml/secret"
)

// Stored holds the values of a cluster's Secrets.
type Stored struct {
	values map[string]bool
	// byStart holds them by their first secret.Telling bytes.
	byStart map[string][]string
}

// StoredOf leaves out the values that are so short that other fields have them by chance.
func StoredOf(values []string) Stored {
	s := Stored{map[string]bool{}, map[string][]string{}}
	for _, value := range values {
		if len(value) >= secret.Telling && !s.values[value] {
			start := value[:secret.Telling]
			s.values[value] = true
			s.byStart[start] = append(s.byStart[start], value)
		}
	}
	return s
}

// within reports whether any of the values is a part of a text.
func (s Stored) within(text string) bool {
	for ; len(text) >= secret.Telling; text = text[1:] {
		if slices.ContainsFunc(s.byStart[text[:secret.Telling]], func(value string) bool { return strings.HasPrefix(text, value) }) {
			return true
		}
	}
	return false
}
