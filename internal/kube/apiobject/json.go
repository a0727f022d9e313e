package apiobject

import (
	"encoding/json"

	kjson "k8s.io/apimachinery/pkg/util/json"
)

// JSON returns a value as kubectl encodes it: compact, with sorted keys, and
// with <, > and & escaped.
func JSON(value any) []byte {
	data, _ := json.Marshal(value) // Values hold only what JSON can.
	return data
}

// ParseJSON returns the value of a JSON text.
func ParseJSON(data []byte) (value any, err error) {
	err = kjson.Unmarshal(data, &value)
	return value, err
}
