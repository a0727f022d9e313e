package project

import (
	"fmt"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"
)

// Draft returns the text of a new file with some entries, whose paths start at its folder.
func Draft(entries []Entry) []byte {
	var text strings.Builder
	fmt.Fprintf(&text, "# The defaults of kply's commands. Flags win over them.\nversion: %d\n\n", formatVersion)
	text.WriteString(`# Where each cluster of Flux or Argo CD starts. Without this key, kply looks for them on each run.
# Beside its path, an entry can say what the cluster has and git does not:
#   given: [ci/crds.yaml]
#   vars: {REGION: eu-west}
#   sources: {https://git.example/acme/platform: vendor/platform}
`)
	if len(entries) == 0 {
		text.WriteString("# entries:\n#   production:\n#     path: clusters/production\n")
	} else {
		text.WriteString("entries:\n")
	}
	for _, entry := range entries {
		fmt.Fprintf(&text, "  %s:\n    path:", scalar(entry.Name))
		if len(entry.Paths) == 1 {
			fmt.Fprintf(&text, " %s", scalar(entry.Paths[0]))
		} else {
			for _, path := range entry.Paths {
				fmt.Fprintf(&text, "\n    - %s", scalar(path))
			}
		}
		text.WriteString("\n")
	}
	text.WriteString(`
# Where to look for kustomizations that no cluster builds, and where not to.
# roots: ["."]
# exclude: ["**/examples"]

# What to validate with: CRDs that are not in the repository, and the release of Kubernetes.
# schemas: [ci/crds]
# kubeVersion: "1.34"

# Findings to drop, everywhere or under a path.
# ignore:
# - {code: deprecated, path: apps/legacy}
`)
	return []byte(text.String())
}

// scalar quotes a text unless YAML reads it back as it is.
func scalar(text string) string {
	plain, err := yaml.Marshal(text)
	if err != nil || string(plain) != text+"\n" {
		return strconv.Quote(text)
	}
	return text
}
