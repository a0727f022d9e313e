package validate

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// required reports missing fields, except those that a misspelt one was meant to be.
func (c *checker) required(s *apischema.Schema, m apiobject.Map, path yamlpath.Path, meant []string) {
	keys := s.Required
	if c.kind.BuiltIn {
		keys = enforced(s)
	}
	for _, key := range keys {
		field, _ := s.Field(key)
		value, present := m[key]
		excused := field != nil && (field.Default != nil || field.Nullable && present)
		if value == nil && !excused && !slices.Contains(meant, key) {
			c.report(c.errorf(c.object.KeyAt(path), "missing required field %s", path.Key(key)))
		}
	}
}

// enforced returns the fields of a built-in type without which the server refuses
// an object. OpenAPI's list is not quite that: it tells what Go always prints.
func enforced(s *apischema.Schema) []string {
	switch s.Name {
	case "apps.v1.DaemonSet", "apps.v1.Deployment", "apps.v1.ReplicaSet", "apps.v1.StatefulSet", "batch.v1.CronJob", "batch.v1.Job",
		"batch.v1.JobTemplateSpec", "core.v1.PersistentVolumeClaim", "core.v1.Pod", "core.v1.PodTemplateSpec", "core.v1.Service":
		return []string{"spec"}
	case "core.v1.Container":
		return []string{"name", "image"}
	case "core.v1.HTTPHeader", "core.v1.Sysctl":
		return []string{"name"}
	case "core.v1.HostAlias":
		return []string{"ip"}
	case "core.v1.PreferredSchedulingTerm":
		return []string{"weight"}
	case "apiextensions.v1.CustomResourceDefinitionVersion":
		return []string{"name", "schema"}
	case "apiregistration.v1.APIServiceSpec", "core.v1.LimitRangeSpec", "core.v1.NodeSelector", "core.v1.SleepAction",
		"discovery.v1.EndpointSlice", "scheduling.v1.PriorityClass", "storage.v1.CSIDriver", "storage.v1.CSINode", "storage.v1.CSINodeSpec":
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Required), func(key string) bool { return key == "lun" })
}

func (c *checker) enum(s *apischema.Schema, value any, path yamlpath.Path) {
	text, isText := value.(string)
	if !isText || len(s.Enum) == 0 || slices.Contains(s.Enum, text) || text == "" && c.kind.BuiltIn {
		return
	}
	c.report(c.expected(path, "one of "+strings.Join(s.Enum, ", ")).Hint(diag.DidYouMean(text, s.Enum)))
}

// rules checks what schemas cannot say about a built-in type.
func (c *checker) rules(s *apischema.Schema, m apiobject.Map, path yamlpath.Path) {
	if !c.kind.BuiltIn {
		return
	}
	switch s.Name {
	case "apps.v1.DaemonSetSpec", "apps.v1.DeploymentSpec", "apps.v1.ReplicaSetSpec", "apps.v1.StatefulSetSpec":
		c.selects(apiobject.MapAt(m, "selector"), m, path)
	case "batch.v1.JobSpec":
		if m["manualSelector"] == true {
			c.selects(apiobject.MapAt(m, "selector"), m, path)
		}
	case "core.v1.ReplicationControllerSpec":
		if selector := apiobject.MapAt(m, "selector"); len(selector) > 0 {
			c.selects(apiobject.Map{"matchLabels": selector}, m, path)
		}
	case "core.v1.ConfigMap", "core.v1.Secret":
		for _, section := range []string{"data", "binaryData", "stringData"} {
			c.keys(apiobject.MapAt(m, section), path.Key(section), dataKey)
		}
	case "core.v1.Container", "core.v1.ServicePort", "core.v1.Volume":
		c.text(m["name"], path.Key("name"), dnsLabel)
	case "core.v1.ContainerPort":
		c.text(m["name"], path.Key("name"), portName)
	case "core.v1.PodSpec":
		c.labels(apiobject.MapAt(m, "nodeSelector"), path.Key("nodeSelector"))
	case "core.v1.PodTemplateSpec":
		c.labelsAndAnnotations(apiobject.MapAt(m, "metadata"), path.Key("metadata"))
	case "core.v1.ServiceSpec":
		c.labels(apiobject.MapAt(m, "selector"), path.Key("selector"))
	case "meta.v1.LabelSelector":
		c.labels(apiobject.MapAt(m, "matchLabels"), path.Key("matchLabels"))
	}
}

// selects checks that a workload's selector matches the labels of its template.
func (c *checker) selects(selector, spec apiobject.Map, path yamlpath.Path) {
	if selector == nil || apiobject.MapAt(spec, "template") == nil {
		return
	}
	podLabels := labels.Set{}
	for key, value := range apiobject.MapAt(spec, "template", "metadata", "labels") {
		podLabels[key] = apiobject.Text(value)
	}
	labelsPath := path.Key("template", "metadata", "labels")
	mismatch := func(at yamlpath.Path, label string) {
		c.report(c.errorf(c.object.At(at), "%s does not match %s", at, labelsPath).Also(c.object.At(labelsPath.Key(label)), "the template's labels"))
	}
	wanted := apiobject.MapAt(selector, "matchLabels")
	expressions := apiobject.MapsAt(selector, "matchExpressions")
	if len(wanted) == 0 && len(expressions) == 0 {
		c.report(c.expected(path.Key("selector"), "matchLabels or matchExpressions"))
	}
	for _, key := range apiobject.Keys(wanted) {
		if !podLabels.Has(key) || podLabels[key] != apiobject.Text(wanted[key]) {
			mismatch(path.Key("selector", "matchLabels", key), key)
		}
	}
	for i, raw := range expressions {
		at := path.Key("selector", "matchExpressions").Item(i)
		var expression metav1.LabelSelectorRequirement
		if runtime.DefaultUnstructuredConverter.FromUnstructured(raw, &expression) != nil {
			continue // Reported as a wrong type.
		}
		parsed, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{expression}})
		if err != nil {
			c.report(c.expected(at, "a key with In or NotIn and values, or with Exists or DoesNotExist and none"))
		} else if !parsed.Matches(podLabels) {
			mismatch(at, expression.Key)
		}
	}
}
