package flux

import (
	"errors"
	"maps"

	sigsyaml "sigs.k8s.io/yaml"
)

// values are a chart's values, as Helm holds them.
type values map[string]any

// overlaid returns v with over on top. Maps merge, and anything else is replaced.
func (v values) overlaid(over values) values {
	merged := make(values, len(v))
	maps.Copy(merged, v)
	for key, value := range over {
		below, wasMap := merged[key].(map[string]any)
		if above, isMap := value.(map[string]any); wasMap && isMap {
			value = map[string]any(values(below).overlaid(above))
		}
		merged[key] = value
	}
	return merged
}

func mergedYAML(below, above []byte) ([]byte, error) {
	var a, b values
	if sigsyaml.Unmarshal(below, &a) != nil || sigsyaml.Unmarshal(above, &b) != nil {
		return nil, errors.New("both must be YAML maps")
	}
	return sigsyaml.Marshal(a.overlaid(b))
}

// mapScalars returns a copy of a value, with each scalar in it edited.
func mapScalars(value any, edit func(any) any) any {
	switch value := value.(type) {
	case map[string]any:
		edited := make(map[string]any, len(value))
		for key, inner := range value {
			edited[key] = mapScalars(inner, edit)
		}
		return edited
	case []any:
		edited := make([]any, len(value))
		for i, inner := range value {
			edited[i] = mapScalars(inner, edit)
		}
		return edited
	}
	return edit(value)
}
