package apiobject

import "errors"

// ErrMalformed is what Guard returns in place of a panic.
var ErrMalformed = errors.New("a value has a type that makes no sense there")

// Guard runs one of the patch engines, which panic on some malformed input, such
// as a map where a list's key should be.
func Guard[T any](engine func() (T, error)) (result T, err error) {
	defer func() {
		if recover() != nil {
			err = ErrMalformed
		}
	}()
	return engine()
}
