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
