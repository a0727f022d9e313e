package manifest

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// LocalConfig returns the annotation that keeps an object out of the output, or nil.
func LocalConfig(r *resource.Resource) *yaml.Node {
	return node.Get(r.Outline(), "metadata", "annotations", "config.kubernetes.io/local-config")
}

// IsLocalConfig reports whether r is there only for the build. Any value but false says so.
func IsLocalConfig(r *resource.Resource) bool {
	local := LocalConfig(r)
	return local != nil && node.Text(local) != "false"
}
