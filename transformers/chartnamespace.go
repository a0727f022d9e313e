package transformers

import (
	"fmt"
	"strings"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// The annotations that a build puts on what a chart renders. The second is there
// only under --corrected, and only if the chart's entry has a namespace of its own.
const (
	helmMark          = "internal.config.kubernetes.io/helm-generated"
	helmNamespaceMark = "internal.config.kubernetes.io/helm-namespace"
)

func isFromChart(r *resource.Resource) bool {
	return node.Text(r.Outline(), "metadata", "annotations", helmMark) == "true"
}

// placeChartObjects deals with the objects of charts that have no namespace.
// helm install would give them that of the release, but kustomize gives them none.
func placeChartObjects(m *resmap.ResMap, step resource.Step, name settings.Text) {
	var slots []int
	for slot, r := range m.All() {
		if r.Id().Namespace == "" && isFromChart(r) && needsNamespace(m, r.Id()) {
			slots = append(slots, slot)
		}
	}
	if len(slots) == 0 {
		return
	}
	which := m.At(slots[0]).Id().String() + " has"
	if len(slots) > 1 {
		which = fmt.Sprintf("%s and %d more have", m.At(slots[0]).Id(), len(slots)-1)
	}
	if m.Report.Keep(diag.ChartNamespace, name.At, "%s none", which) {
		return
	}
	for _, slot := range slots {
		r := m.At(slot)
		annotations := node.Get(r.Node(), "metadata", "annotations")
		if own := node.Text(annotations, helmNamespaceMark); own != "" {
			r = remembered(m, r)
			r = r.WithNode(node.WithPath(r.Node(), node.String(name.At, own), "metadata", "namespace"))
		} else {
			// From here on it moves as any other object does.
			r = r.WithAnnotation(name.At, helmMark, "false")
		}
		m.Set(slot, step, r)
	}
}

// needsNamespace reports whether a kind is namespaced. Without its CRD, the name is all there is to go by.
func needsNamespace(m *resmap.ResMap, id resource.ResId) bool {
	if definition := m.Definition(id); definition != nil {
		return !crd.Definition{Node: definition}.ClusterScoped()
	}
	return m.Namespace(id) != resmap.NoNamespace && !strings.HasPrefix(id.Kind, "Cluster")
}
