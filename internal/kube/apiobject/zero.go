package apiobject

// IsZero reports whether a value is one that omitempty leaves out of a Go type: false, 0 or empty.
func IsZero(value any) bool {
	switch v := value.(type) {
	case Map:
		return len(v) == 0
	case []any:
		return len(v) == 0
	}
	return value == "" || value == int64(0) || value == false
}
