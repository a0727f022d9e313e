// Package shellvars replaces $NAME and ${NAME} in a text. It is for the packages that may not import os.
package shellvars

import "os"

// Expand is os.Expand, which never looks at the environment.
func Expand(text string, valueOf func(name string) string) string { return os.Expand(text, valueOf) }
