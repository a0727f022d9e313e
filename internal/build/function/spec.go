package function

import (
	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// spec says how to run a KRM function. It has the fields that kply does not use
// too, since any other field is an error.
type spec struct {
	DeferFailure bool `json:"deferFailure"`
	Exec         struct {
		Path string   `json:"path"`
		Args []string `json:"args"`
		Envs []string `json:"envs"`
	} `json:"exec"`
	Container struct {
		Image   string           `json:"image"`
		Network bool             `json:"network"`
		Mounts  []map[string]any `json:"mounts"`
		Envs    []string         `json:"envs"`
	} `json:"container"`
}

// readSpec returns nil if config is not a KRM function's.
func readSpec(config *yaml.Node) (*spec, source.Pos, error) {
	annotations := node.Get(config, "metadata", "annotations")
	for _, key := range []string{"config.kubernetes.io/function", "config.k8s.io/function"} {
		if text := node.Text(annotations, key); text != "" {
			return parseSpec([]byte(text), source.Of(node.Get(annotations, key)))
		}
	}
	if inline := node.Get(config, "metadata", "configFn"); !node.IsNull(inline) {
		text, err := yaml.Marshal(inline)
		if err != nil {
			return nil, source.Of(inline), diag.At(source.Of(inline), err)
		}
		return parseSpec(text, source.Of(inline))
	}
	if image := node.Get(annotations, "config.kubernetes.io/container"); node.Text(image) != "" {
		var s spec
		s.Container.Image = image.Value
		return &s, source.Of(image), nil
	}
	return nil, source.Pos{}, nil
}

func parseSpec(text []byte, at source.Pos) (*spec, source.Pos, error) {
	var s spec
	if sigsyaml.UnmarshalStrict(text, &s) != nil {
		return nil, at, diag.Errorf(at, "function is not described as expected").
			Hint("write exec: {path: PROGRAM}, with lists of strings under args and envs if it needs them")
	}
	return &s, at, nil
}

// ExecPath returns the program that a KRM function's configuration names, or "".
func ExecPath(config *yaml.Node) string {
	if s, _, _ := readSpec(config); s != nil {
		return s.Exec.Path
	}
	return ""
}
