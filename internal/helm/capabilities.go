package helm

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kply/kply/internal/helm/gotemplate"
)

// DefaultKubeVersion is the version of Kubernetes that a Release without one is rendered for.
const DefaultKubeVersion = "1.34.3"

// capabilities is a template's .Capabilities. Charts print it whole to tell Helm's version, so the order of the fields counts.
type capabilities struct {
	KubeVersion kubeVersion
	APIVersions versionSet
	HelmVersion buildInfo
}

// Copy is Helm's method.
func (c *capabilities) Copy() *capabilities { return new(*c) }

type kubeVersion struct {
	Version string
	Major   string
	Minor   string
}

// String leaves out what follows the numbers.
func (k *kubeVersion) String() string {
	if i := strings.IndexAny(k.Version, "-+"); i > 0 {
		return k.Version[:i]
	}
	return k.Version
}

// GitVersion is Helm's older name for Version.
func (k *kubeVersion) GitVersion() string { return k.Version }

type versionSet []string

// Has takes an API version such as apps/v1, or one with a kind, such as apps/v1/Deployment.
func (s versionSet) Has(api string) bool { return slices.Contains(s, api) }

// askingForAPI is the cost of Has. It also notes the question, since a method cannot reach its run.
func askingForAPI(arguments gotemplate.Arguments) gotemplate.Estimate {
	served, isAPIs := arguments.Value(0).(versionSet)
	if r := arguments.Context().Value(runKey{}).(*run); isAPIs && r.isFirst {
		r.asked[arguments.Text(1)] = true
	}
	return gotemplate.Estimate{Work: gotemplate.Steps(len(served))}
}

// Asked is what a release has wanted to know of the cluster's APIs. No others have a bearing on its objects.
type Asked struct {
	APIs []string
	// All means that it may have looked at the whole list.
	All bool
}

// Includes reports whether it matters to the release that an API is served.
func (a Asked) Includes(api string) bool { return a.All || slices.Contains(a.APIs, api) }

// Asked returns what the templates have asked of .Capabilities.APIVersions.
func (r *Rendering) Asked() Asked {
	asked := Asked{APIs: slices.Sorted(maps.Keys(r.asked))}
	r.root.each(func(c *Chart) { asked.All = asked.All || c.listsAPIs() })
	return asked
}

// listAPIs reports whether some templates do more with the list of APIs than to ask Has of it.
func listAPIs(templates []*template) bool {
	return slices.ContainsFunc(templates, func(t *template) bool {
		return strings.Count(t.file.Text, ".APIVersions") > strings.Count(t.file.Text, ".APIVersions.Has")
	})
}

type buildInfo struct {
	Version           string `json:"version,omitempty"`
	GitCommit         string `json:"git_commit,omitempty"`
	GitTreeState      string `json:"git_tree_state,omitempty"`
	GoVersion         string `json:"go_version,omitempty"`
	KubeClientVersion string `json:"kube_client_version,omitempty"`
}

var kubeVersionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^v?(([1-9]\d*|0)\.(\d+)(\.\d+)*)(.*)$`) })

func (v Version) capabilities(r Release) (*capabilities, error) {
	parts := kubeVersionPattern().FindStringSubmatch(strings.TrimSpace(cmp.Or(r.KubeVersion, DefaultKubeVersion)))
	if parts == nil {
		return nil, fmt.Errorf("expected a version of Kubernetes such as %s, found %q", DefaultKubeVersion, r.KubeVersion)
	}
	c := &capabilities{
		KubeVersion: kubeVersion{Version: "v" + parts[1], Major: parts[2], Minor: parts[3]},
		APIVersions: slices.Clone(r.APIVersions),
		HelmVersion: buildInfo{Version: "v3.19.0", GitTreeState: "clean"},
	}
	if !r.OnlyTheseAPIs {
		c.APIVersions = append(v.compiledInAPIs(), r.APIVersions...)
	}
	if v >= Helm4 {
		c.KubeVersion.Version += parts[5]
		c.HelmVersion.Version = "v4.2.0"
		c.HelmVersion.KubeClientVersion = "v1.36"
	}
	return c, nil
}

// compiledInAPIs returns what helm template lists whatever it is told of the cluster.
func (v Version) compiledInAPIs() []string {
	autoscaling, scheduling, migration := "", "v1alpha2", "v1beta1"
	if v == Helm3 {
		autoscaling, scheduling, migration = "autoscaling/v2beta1 autoscaling/v2beta2", "v1alpha1", "v1alpha1"
	}
	return strings.Fields(`v1
		admissionregistration.k8s.io/v1 admissionregistration.k8s.io/v1alpha1 admissionregistration.k8s.io/v1beta1
		internal.apiserver.k8s.io/v1alpha1
		apps/v1 apps/v1beta1 apps/v1beta2
		authentication.k8s.io/v1 authentication.k8s.io/v1alpha1 authentication.k8s.io/v1beta1
		authorization.k8s.io/v1 authorization.k8s.io/v1beta1
		autoscaling/v1 autoscaling/v2 ` + autoscaling + `
		batch/v1 batch/v1beta1
		certificates.k8s.io/v1 certificates.k8s.io/v1beta1 certificates.k8s.io/v1alpha1
		coordination.k8s.io/v1alpha2 coordination.k8s.io/v1beta1 coordination.k8s.io/v1
		discovery.k8s.io/v1 discovery.k8s.io/v1beta1
		events.k8s.io/v1 events.k8s.io/v1beta1
		extensions/v1beta1
		flowcontrol.apiserver.k8s.io/v1 flowcontrol.apiserver.k8s.io/v1beta1
		flowcontrol.apiserver.k8s.io/v1beta2 flowcontrol.apiserver.k8s.io/v1beta3
		networking.k8s.io/v1 networking.k8s.io/v1beta1
		node.k8s.io/v1 node.k8s.io/v1alpha1 node.k8s.io/v1beta1
		policy/v1 policy/v1beta1
		rbac.authorization.k8s.io/v1 rbac.authorization.k8s.io/v1beta1 rbac.authorization.k8s.io/v1alpha1
		resource.k8s.io/v1 resource.k8s.io/v1beta2 resource.k8s.io/v1beta1 resource.k8s.io/v1alpha3
		scheduling.k8s.io/` + scheduling + ` scheduling.k8s.io/v1beta1 scheduling.k8s.io/v1
		storage.k8s.io/v1beta1 storage.k8s.io/v1 storage.k8s.io/v1alpha1
		storagemigration.k8s.io/` + migration + `
		apiextensions.k8s.io/v1beta1 apiextensions.k8s.io/v1`)
}
