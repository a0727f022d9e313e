// Package instance finds out how Argo CD is installed: its namespace, its
// settings, and the clusters and repositories that it reaches.
package instance

import (
	"slices"
	"strings"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

const (
	// Group is the API group of Argo CD's kinds.
	Group = "argoproj.io"
	// DefaultNamespace is Argo CD's, unless argocd-cm is found in another.
	DefaultNamespace = "argocd"
	// ParametersName is that of the ConfigMap with the options of its servers.
	ParametersName = "argocd-cmd-params-cm"

	configName = "argocd-cm"
)

// Instance is Argo CD as one unit sees it.
type Instance struct {
	Config
	// Namespace is where Argo CD runs, and UnitNamespace where the unit is.
	Namespace, UnitNamespace string

	run *gitops.Run
}

// Find returns the Argo CD that serves a unit: the one in the unit's namespace,
// or else in the default one, or else wherever argocd-cm is.
func Find(run *gitops.Run) (*Instance, error) {
	i := &Instance{Namespace: findNamespace(run), UnitNamespace: run.Id.Namespace, run: run}
	if run.Definition.Id().Namespace == "" && run.Id.Namespace == DefaultNamespace {
		i.UnitNamespace = i.Namespace
	}
	var err error
	i.Config, err = readConfig(i.configMap(configName), run)
	return i, err
}

func findNamespace(run *gitops.Run) string {
	var namespaces []string
	for _, config := range run.Named("", "ConfigMap", configName) {
		if namespace := config.Id().Namespace; namespace != "" {
			namespaces = append(namespaces, namespace)
		}
	}
	switch {
	case slices.Contains(namespaces, run.Id.Namespace):
		return run.Id.Namespace
	case namespaces == nil || slices.Contains(namespaces, DefaultNamespace):
		return DefaultNamespace
	}
	return namespaces[0]
}

// IsConfig reports whether an object is argocd-cm.
func IsConfig(object *resource.Resource) bool {
	id := object.Id()
	return id.Name == configName && id.Kind == "ConfigMap" && id.Group() == ""
}

// configMap takes one with no namespace to be in Argo CD's, as its install manifests expect.
func (i *Instance) configMap(name string) *resource.Resource {
	all := i.run.Named("", "ConfigMap", name)
	for _, namespace := range []string{i.Namespace, ""} {
		if slices.ContainsFunc(all, func(object *resource.Resource) bool { return object.Id().Namespace == namespace }) {
			return i.run.Get("", "ConfigMap", namespace, name)
		}
	}
	return nil
}

// Flag reports whether argocd-cmd-params-cm turns an option of the servers on.
func (i *Instance) Flag(key string) bool {
	params := i.configMap(ParametersName)
	return params != nil && strings.EqualFold(node.Text(params.Node(), "data", key), "true")
}

// CheckOwn refuses an argocd-cm that a unit renders, if the unit would then
// fail on it. It would otherwise come and go with every round.
func (i *Instance) CheckOwn(object *resource.Resource) error {
	config, err := readConfig(object, i.run)
	if err != nil {
		return err
	}
	_, err = config.BuildOptions(settings.Text{})
	return err
}
