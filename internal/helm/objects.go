package helm

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Object is one document that a chart yields.
type Object struct {
	// Root is as yamlread.Documents reads it: a map, in which keys may repeat, and which may be a List or lack a name.
	Root *yaml.Node
	// Template is Helm's name for its file, such as shop/charts/db/templates/service.yaml.
	Template string
	// Hooks holds the events at which Helm applies it, such as pre-install. It is nil for an ordinary object.
	Hooks []string
}

// TestHook is the event of the objects that helm template leaves out under --skip-tests.
const TestHook = "test"

// installOrder returns the kinds that Helm installs first. The others follow by name.
func (v Version) installOrder() []string {
	kinds := strings.Fields(`PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy PodDisruptionBudget
		ServiceAccount Secret SecretList ConfigMap StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition
		ClusterRole ClusterRoleList ClusterRoleBinding ClusterRoleBindingList Role RoleList RoleBinding RoleBindingList Service
		DaemonSet Pod ReplicationController ReplicaSet Deployment HorizontalPodAutoscaler StatefulSet Job CronJob
		IngressClass Ingress APIService`)
	if v >= Helm4 {
		kinds = append(kinds, "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
	}
	return kinds
}

// inOrder returns the documents that Helm keeps, as it prints them.
func (o *outcome) inOrder() []*document {
	var documents []*document
	for _, each := range o.outputs {
		documents = append(documents, each.documents...)
	}
	documents = slices.DeleteFunc(documents, func(d *document) bool { return d.isDropped })
	kinds := o.root.helm.installOrder()
	ranks := make(map[*document]int, len(documents))
	for _, d := range documents {
		ranks[d] = slices.Index(kinds, d.kind)
		if ranks[d] < 0 {
			ranks[d] = len(kinds)
		}
		if d.hooks != nil {
			ranks[d] += len(kinds) + 1
		}
	}
	slices.SortStableFunc(documents, func(a, b *document) int {
		return cmp.Or(ranks[a]-ranks[b], strings.Compare(a.kind, b.kind), strings.Compare(a.output.name, b.output.name))
	})
	return documents
}

// Dropped returns the documents that Helm leaves out, since they are hooks of an event that it does not know.
func (r *Rendering) Dropped() (roots []*yaml.Node) {
	for _, each := range r.outputs {
		for _, d := range each.documents {
			if d.isDropped {
				roots = append(roots, d.roots...)
			}
		}
	}
	return roots
}

type nodeSet map[*yaml.Node]bool

// placeObjects gives every node its lasting place, on its line of the template, and marks the hidden ones as a Secret's.
func (r *Rendering) placeObjects(hidden nodeSet) []Object {
	for _, each := range r.outputs {
		if len(each.documents) == 0 {
			continue
		}
		p := placer{lines: each.templateLines(), hidden: hidden}
		for _, d := range each.documents {
			p.placeDocument(d, r.chart.loader.Files)
		}
		each.lineMap, each.lines = nil, nil
	}
	var objects []Object
	for _, d := range r.inOrder() {
		for _, root := range d.roots {
			objects = append(objects, Object{root, d.output.name, d.hooks})
		}
	}
	return objects
}

type placer struct {
	lines  templateLines
	hidden nodeSet

	*document
	next int
}

func (p *placer) placeDocument(d *document, files *source.Set) {
	if len(d.roots) == 0 {
		return
	}
	p.document = d
	p.next = 0
	d.numbers = files.Number(describe(d.roots[0], p.hidden), countNodes(d.roots))
	for _, root := range d.roots {
		p.place(root)
	}
}

func countNodes(nodes []*yaml.Node) int {
	count := len(nodes)
	for _, n := range nodes {
		if !emit.IsPrinted(n) {
			count += countNodes(n.Content)
		}
	}
	return count
}

func (p *placer) place(n *yaml.Node) {
	// An alias may have led here before. What an outline has printed is shared with others.
	if p.numbers.Has(source.Of(n)) || emit.IsPrinted(n) {
		return
	}
	at := p.numbers.Pos(p.next, p.lines.at(p.above+n.Line-p.lineBase))
	p.next++
	if node.IsScalar(n) && p.hidden[n] {
		at = at.Secret()
	}
	at.Stamp(n)
	for _, child := range n.Content {
		p.place(child)
	}
}

// crdFile is a file of a chart's folder crds. It is read once, when a release first wants it.
type crdFile struct {
	name, shownAs string
	data          []byte
	read          budget.Cache[struct{}, readCRDs]
}

type readCRDs struct {
	roots []*yaml.Node
	err   error
}

// CRDs returns the documents in the crds folders of the chart, and of the subcharts that some values leave on.
// They are no templates, so their nodes have their own places. The Budget of ctx pays for them.
func (c *Chart) CRDs(ctx context.Context, supplied values.Map) ([]Object, error) {
	if !c.hasCRDs() {
		return nil, nil
	}
	root, err := c.newAssembly(nil).chosen(c, supplied.Plain(nil))
	if err != nil {
		return nil, err
	}
	return root.appendCRDs(ctx, nil)
}

func (c *Chart) hasCRDs() bool {
	return c.crds != nil || slices.ContainsFunc(c.subcharts, (*Chart).hasCRDs)
}

func (m *member) appendCRDs(ctx context.Context, objects []Object) ([]Object, error) {
	for _, f := range m.crds {
		read := f.read.Get(ctx, struct{}{}, func(ctx context.Context) readCRDs { return m.loader.readCRDs(ctx, f) })
		if read.err != nil {
			return nil, read.err
		}
		for _, root := range read.roots {
			objects = append(objects, Object{Root: root, Template: m.path() + "/" + f.name})
		}
	}
	for _, each := range m.members {
		var err error
		objects, err = each.appendCRDs(ctx, objects)
		if err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func (l *Loader) readCRDs(ctx context.Context, f *crdFile) readCRDs {
	file, err := yamlread.Decode(l.Files, f.shownAs, f.data)
	if err != nil {
		return readCRDs{err: err}
	}
	rep := new(diag.Reporter).Spending(budget.From(ctx))
	if err := rep.Spend(file.Pos(0, 0), int64(len(f.data))*budget.PerByteRead); err != nil {
		return readCRDs{err: err}
	}
	roots, err := yamlread.Outlines(file, l.Outlines, rep)
	return readCRDs{roots, err}
}
