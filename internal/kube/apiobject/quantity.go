package apiobject

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Quantity reads a string or number such as 500m or 0.5.
func Quantity(value any) (quantity resource.Quantity, ok bool) {
	var text string
	switch v := value.(type) {
	case string:
		text = strings.TrimSpace(v)
	case int64:
		text = strconv.FormatInt(v, 10)
	case float64:
		text = strconv.FormatFloat(v, 'f', -1, 64)
	}
	// The parser works out every digit of 1e-999999999.
	const longestExponent = len("e-999")
	if e := strings.IndexAny(text, "eE"); e >= 0 && len(text)-e > longestExponent {
		return quantity, false
	}
	quantity, err := resource.ParseQuantity(text)
	return quantity, err == nil
}
