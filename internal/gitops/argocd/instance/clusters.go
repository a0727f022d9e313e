package instance

import (
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// The cluster that Argo CD runs in.
const (
	LocalName   = "in-cluster"
	LocalServer = "https://kubernetes.default.svc"
)

// secretTypeLabel tells Argo CD what one of its Secrets declares.
const secretTypeLabel = "argocd.argoproj.io/secret-type"

// Cluster is what a cluster Secret tells, but for its credentials.
type Cluster struct {
	At                    source.Pos
	Name, Server, Project string
	Labels, Annotations   map[string]string
}

// Clusters returns the clusters that Secrets declare.
func (i *Instance) Clusters() []Cluster {
	var clusters []Cluster
	namespace := i.Namespace
	seen := map[string]bool{}
	for _, secret := range i.run.List("", "Secret", func(secret *resource.Resource) bool {
		return TypeOf(secret) == "cluster" && (secret.Id().Namespace == namespace || secret.Id().Namespace == "")
	}) {
		// One that is given with no namespace comes first, and stands for that in git.
		if seen[secret.Id().Name] {
			continue
		}
		seen[secret.Id().Name] = true
		clusters = append(clusters, ClusterOf(secret))
	}
	return clusters
}

// TypeOf returns what a Secret is to Argo CD, such as "cluster", or "".
func TypeOf(secret *resource.Resource) string {
	return node.Text(secret.Node(), "metadata", "labels", secretTypeLabel)
}

// ClusterOf reads a cluster Secret.
func ClusterOf(secret *resource.Resource) Cluster {
	data := DataOf(secret)
	return Cluster{
		At: source.Of(secret.Node()), Name: data["name"], Server: data["server"], Project: data["project"],
		Labels: stringsOf(secret, "labels"), Annotations: stringsOf(secret, "annotations"),
	}
}

// DataOf returns the values of a Secret.
func DataOf(secret *resource.Resource) map[string]string {
	data := map[string]string{}
	pairs, _ := gitops.DataOf(secret) // Validation tells of a value that is not base64.
	for _, pair := range pairs {
		data[pair.Key.Value] = pair.Value.Value
	}
	return data
}

func stringsOf(object *resource.Resource, field string) map[string]string {
	values := map[string]string{}
	for key, value := range node.Entries(node.Get(object.Node(), "metadata", field)) {
		values[key.Value] = node.Text(value)
	}
	return values
}
