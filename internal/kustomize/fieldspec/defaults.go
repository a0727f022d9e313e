package fieldspec

import (
	"slices"
	"strings"
	"sync"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/version"
)

// Defaults returns the specs that every kustomization has in the default release. They must not be written.
//
// They are kustomize's, gaps and slips included: a field that is missing here
// is one that kustomize leaves alone.
func Defaults() *settings.FieldSpecs { return defaults() }

// DefaultsOf is Defaults for any release.
func DefaultsOf(release version.Kustomize) *settings.FieldSpecs {
	if release >= version.Kustomize582 {
		return defaultsOf582()
	}
	return defaults()
}

const claimLabels = "spec/volumeClaimTemplates[]/metadata/labels"

// defaultsOf582 shares with defaults the lists that are the same.
var defaultsOf582 = sync.OnceValue(func() *settings.FieldSpecs {
	specs := *defaults()
	isForClaims := func(spec settings.FieldSpec) bool { return spec.Path == claimLabels }
	specs.TemplateLabels = slices.DeleteFunc(slices.Clone(specs.TemplateLabels), isForClaims)
	specs.VolumeClaimTemplateLabels = create("apps//StatefulSet", claimLabels)
	specs.Images = join(specs.Images, create("*", jobTemplate+"volumes[]/image/reference"))
	return &specs
})

var defaults = sync.OnceValue(func() *settings.FieldSpecs {
	templateLabels := join(
		create("*", "metadata/labels"),
		create("v1/ReplicationController Deployment ReplicaSet DaemonSet apps//StatefulSet batch//Job", "spec/template/metadata/labels"),
		create("apps//StatefulSet", claimLabels),
		create("batch//CronJob", "spec/jobTemplate/metadata/labels", "spec/jobTemplate/spec/template/metadata/labels"),
	)
	return Sorted(settings.FieldSpecs{
		NamePrefix: at("*", "metadata/name"),
		NameSuffix: at("*", "metadata/name"),
		Namespace: join(
			create("Namespace", "metadata/name"),
			create("apiregistration.k8s.io//APIService", "spec/service/namespace"),
			at("apiextensions.k8s.io//CustomResourceDefinition", "spec/conversion/webhook/clientConfig/service/namespace"),
		),
		TemplateLabels: templateLabels,
		CommonLabels:   join(selectorLabels(), templateLabels),
		CommonAnnotations: join(
			create("*", "metadata/annotations"),
			create("v1/ReplicationController Deployment ReplicaSet DaemonSet StatefulSet batch//Job", "spec/template/metadata/annotations"),
			create("batch//CronJob", "spec/jobTemplate/metadata/annotations", "spec/jobTemplate/spec/template/metadata/annotations"),
		),
		Images: create("*", under([]string{"spec/", podTemplate},
			"containers[]/image", "initContainers[]/image", "volumes[]/image/reference")...),
		Replicas:      create("Deployment ReplicationController ReplicaSet StatefulSet", "spec/replicas"),
		VarReference:  varReferences(),
		NameReference: nameReferences(),
	})
})

// Where kinds keep their pod specs.
const (
	podTemplate = "spec/template/spec/"
	jobTemplate = "spec/jobTemplate/spec/template/spec/"
)

func selectorLabels() []settings.FieldSpec {
	affinity := under([]string{podTemplate + "affinity/podAffinity/", podTemplate + "affinity/podAntiAffinity/"},
		"preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm/labelSelector/matchLabels",
		"requiredDuringSchedulingIgnoredDuringExecution/labelSelector/matchLabels")
	return join(
		create("v1/Service v1/ReplicationController", "spec/selector"),
		create("Deployment ReplicaSet DaemonSet apps//StatefulSet", "spec/selector/matchLabels"),
		at("apps//Deployment apps//StatefulSet", append(affinity, podTemplate+"topologySpreadConstraints/labelSelector/matchLabels")...),
		at("batch//Job policy//PodDisruptionBudget", "spec/selector/matchLabels"),
		at("batch//CronJob", "spec/jobTemplate/spec/selector/matchLabels"),
		at("networking.k8s.io//NetworkPolicy",
			"spec/podSelector/matchLabels", "spec/ingress/from/podSelector/matchLabels", "spec/egress/to/podSelector/matchLabels"),
	)
}

func varReferences() []settings.FieldSpec {
	inContainers := under([]string{"containers/", "initContainers/"}, "args", "command", "env/value", "volumeMounts/mountPath")
	inPods := append(slices.Clip(inContainers), "volumes/nfs/server")
	return join(
		at("CronJob", append(under([]string{jobTemplate}, inContainers...), "spec/jobTemplate/spec/template/volumes/nfs/server")...),
		at("DaemonSet Deployment Job ReplicaSet", under([]string{podTemplate}, inPods...)...),
		at("Deployment", "spec/template/metadata/annotations"),
		at("Ingress", "spec/rules/host", "spec/tls/hosts", "spec/tls/secretName"),
		at("Pod", under([]string{"spec/"}, inPods...)...),
		at("Service", "spec/ports/port", "spec/ports/targetPort"),
		at("StatefulSet", append(under([]string{podTemplate}, inContainers...), "spec/volumeClaimTemplates/spec/nfs/server")...),
		at("PersistentVolume", "spec/nfs/server"),
		at("*", "metadata/labels", "metadata/annotations"),
	)
}

// at returns a spec for each path in each of some kinds. These are separated by
// spaces, and written as Kind, version/Kind, group/version/Kind or *.
func at(kinds string, paths ...string) []settings.FieldSpec {
	specs := make([]settings.FieldSpec, 0, len(paths)*(strings.Count(kinds, " ")+1))
	for text := range strings.FieldsSeq(kinds) {
		kind := parseKinds(text)
		for _, path := range paths {
			specs = append(specs, settings.FieldSpec{Kinds: kind, Path: path})
		}
	}
	return specs
}

// create is at for fields that are made where they are missing.
func create(kinds string, paths ...string) []settings.FieldSpec {
	specs := at(kinds, paths...)
	for i := range specs {
		specs[i].Create = true
	}
	return specs
}

func parseKinds(text string) settings.Kinds {
	first, rest, qualified := strings.Cut(text, "/")
	second, third, grouped := strings.Cut(rest, "/")
	switch {
	case grouped:
		return settings.Kinds{Group: first, Version: second, Kind: third}
	case qualified:
		return settings.Kinds{Version: first, Kind: second}
	}
	return settings.Kinds{Kind: strings.TrimPrefix(text, "*")}
}

// under returns each path beneath each parent.
func under(parents []string, paths ...string) []string {
	all := make([]string, 0, len(parents)*len(paths))
	for _, parent := range parents {
		for _, path := range paths {
			all = append(all, parent+path)
		}
	}
	return all
}

func join(lists ...[]settings.FieldSpec) []settings.FieldSpec { return slices.Concat(lists...) }
