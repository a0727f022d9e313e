package objectid

import "strings"

// Plurals returns each plural that English might have for a kind, in lower case.
func Plurals(kind string) []string {
	singular := strings.ToLower(kind)
	return []string{singular + "s", singular + "es", strings.TrimSuffix(singular, "y") + "ies"}
}
