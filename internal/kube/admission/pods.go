package admission

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/imageref"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/secret"
)

// templatePath returns where a built-in kind has the metadata and the spec of its pods.
func templatePath(ref objectid.Ref) (path []string, hasPods bool) {
	switch ref.Group() + "/" + ref.Kind {
	case "/Pod":
		return nil, true
	case "apps/Deployment", "apps/StatefulSet", "apps/DaemonSet", "apps/ReplicaSet", "/ReplicationController", "batch/Job":
		return []string{"spec", "template"}, true
	case "batch/CronJob":
		return []string{"spec", "jobTemplate", "spec", "template"}, true
	}
	return nil, false
}

// HasPods reports whether an object is of a kind whose pods are examined.
func HasPods(ref objectid.Ref) bool {
	_, hasPods := templatePath(ref)
	return hasPods
}

func podTemplateOf(ref objectid.Ref, root *yaml.Node) (template field, hasPods bool) {
	path, hasPods := templatePath(ref)
	if !hasPods {
		return field{}, false
	}
	template = fieldOf(root).get(path...)
	return template, template.get("spec").isSet()
}

// isIdle is true of a workload that is switched off.
func isIdle(root *yaml.Node) bool {
	spec := fieldOf(root).get("spec")
	return spec.get("replicas").is("0") || spec.get("suspend").is("true")
}

func containersOf(spec field) []field {
	return slices.Concat(spec.get("initContainers").items(), spec.get("containers").items())
}

// checkImages finds what the API server takes, and the kubelet refuses.
func (r *request) checkImages(template field) {
	check := func(owner, image field) {
		if imageref.IsBroken(image.text()) {
			r.say(finding{diag.InvalidImage, image, secret.Shown(image.value), owner.get("name").text()}).Hint(imageref.Hint(image.text()))
		}
	}
	spec := template.get("spec")
	for _, container := range containersOf(spec) {
		check(container, container.get("image"))
	}
	for _, volume := range spec.get("volumes").items() {
		check(volume, volume.get("image", "reference"))
	}
}

// checkDerivedNames finds a name that the API server takes, and then refuses in what a controller makes of it.
func (r *request) checkDerivedNames() {
	// Each pod has the label controller-revision-hash: the name, a dash, and a hash that most often has ten characters.
	const maxLabel, maxStatefulSet = 63, 63 - 1 - 10
	name := fieldOf(r.root).get("metadata", "name")
	if length := len(name.text()); r.ref.Kind == "StatefulSet" && maxStatefulSet < length && length <= maxLabel && !name.isPending() {
		r.say(finding{code: diag.NameTooLong, at: name, text: "its pods will be refused for a label that is made of its name"}).
			Hint(fmt.Sprintf("shorten the name from %d to %d characters", length, maxStatefulSet))
	}
}
