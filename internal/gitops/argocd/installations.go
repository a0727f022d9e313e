package argocd

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/argocd/instance"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// installations is what a settled cluster shows of each Argo CD in it.
type installations struct {
	byPlace func() map[place]*installation
	// namespaces holds those that an object declares, and creators the Applications that would make one.
	namespaces func() map[place]bool
	creators   func() map[place]int
}

// place is a namespace of a cluster.
type place struct{ cluster, namespace string }

// installation is what one namespace has for an Argo CD that runs there.
type installation struct {
	namespace string
	projects  map[string]*yaml.Node
	// config and parameters are the data of argocd-cm and of argocd-cmd-params-cm, or nil.
	config, parameters *yaml.Node
	// isCertain means that Argo CD is known to run there. A project alone may lie in the wrong namespace.
	isCertain bool
	clusters  []instance.Cluster
	// repositories holds, by project, those that a Secret gives it.
	repositories map[string][]string
}

func newInstallations(cluster *gitops.Result) *installations {
	return &installations{
		byPlace: sync.OnceValue(func() map[place]*installation { return findInstallations(cluster) }),
		namespaces: sync.OnceValue(func() map[place]bool {
			declared := map[place]bool{}
			for _, namespace := range cluster.OfKind("", "Namespace") {
				declared[place{namespace.Cluster, namespace.Name}] = true
			}
			return declared
		}),
		creators: sync.OnceValue(func() map[place]int {
			creators := map[place]int{}
			for _, u := range cluster.Units {
				creators[place{u.Cluster(), u.Policy().CreatesNamespace}]++
			}
			return creators
		}),
	}
}

func findInstallations(cluster *gitops.Result) map[place]*installation {
	all := map[place]*installation{}
	at := func(object gitops.Applied) *installation {
		key := place{object.Cluster, cmp.Or(object.Namespace, instance.DefaultNamespace)}
		if all[key] == nil {
			all[key] = &installation{namespace: key.namespace, projects: map[string]*yaml.Node{}, repositories: map[string][]string{}}
		}
		return all[key]
	}
	for _, project := range cluster.OfKind(instance.Group, "AppProject") {
		projects := at(project).projects
		projects[project.Name] = cmp.Or(projects[project.Name], project.Object.Node())
	}
	for _, operated := range cluster.OfKind(instance.Group, "ArgoCD") {
		at(operated).isCertain = true
	}
	for _, configMap := range cluster.OfKind("", "ConfigMap") {
		switch data := node.Get(configMap.Object.Node(), "data"); {
		case instance.IsConfig(configMap.Object):
			at(configMap).isCertain = true
			at(configMap).config = cmp.Or(at(configMap).config, data)
		case configMap.Name == instance.ParametersName:
			at(configMap).parameters = cmp.Or(at(configMap).parameters, data)
		}
	}
	for _, secret := range cluster.OfKind("", "Secret") {
		switch instance.TypeOf(secret.Object) {
		case "cluster":
			at(secret).clusters = append(at(secret).clusters, instance.ClusterOf(secret.Object))
		case "repository":
			at(secret).addRepository(secret.Object)
		}
	}
	return all
}

func (i *installation) addRepository(secret *resource.Resource) {
	data := instance.DataOf(secret)
	i.repositories[data["project"]] = append(i.repositories[data["project"]], data["url"])
}

// serving returns the Argo CD that serves the Applications of a namespace, or nil if that is not known.
func (all *installations) serving(application place, project string) *installation {
	if own := all.byPlace()[application]; own != nil {
		return own
	}
	var others []*installation
	for at, each := range all.byPlace() {
		if at.cluster == application.cluster && (each.isCertain || each.projects[project] != nil) {
			others = append(others, each)
		}
	}
	if len(others) != 1 {
		return nil
	}
	return others[0]
}

// resolve returns the name and the URL of a destination. One of them is empty if it is not known.
func (i *installation) resolve(destination *yaml.Node) (found instance.Cluster) {
	found.Name = node.Text(destination, "name")
	found.Server = strings.TrimRight(node.Text(destination, "server"), "/")
	at := slices.IndexFunc(i.clusters, func(c instance.Cluster) bool {
		return found.Name != "" && c.Name == found.Name || found.Server != "" && strings.TrimRight(c.Server, "/") == found.Server
	})
	switch {
	case at >= 0 && !gitops.IsMasked(i.clusters[at].Name) && !gitops.IsMasked(i.clusters[at].Server):
		return i.clusters[at]
	case found.Name == instance.LocalName:
		found.Server = instance.LocalServer
	}
	return found
}
