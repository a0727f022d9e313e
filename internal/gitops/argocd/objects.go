package argocd

import (
	"cmp"
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/argocd/instance"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/matchcost"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// join makes of the sources' objects what the application controller applies to the cluster at server.
func (a *application) join(parts []*resmap.ResMap, scopes *scopes, server string) (*resmap.ResMap, error) {
	var errs []error
	var matching matchcost.Meter
	for _, part := range parts {
		for slot, object := range part.All() {
			at, excluded, err := a.argo.Excludes(object.Id().Group(), object.Id().Kind, server, &matching)
			if err != nil {
				return nil, err
			}
			if excluded {
				a.run.Report.Warn(diag.DroppedObject, source.Of(object.Node()), "Argo CD does not apply any %s", object.Id().Kind).
					Also(at, "it is left out here").Hint("take the kind out of resource.exclusions, or remove the object")
				part.Set(slot, resource.Step{Action: "resource.exclusions", At: at}, nil)
				continue
			}
			if instance.IsConfig(object) {
				errs = append(errs, a.argo.CheckOwn(object))
			}
			errs = append(errs, a.place(part, slot, scopes.of(object.Id())))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	a.dropRepeated(parts, scopes)
	objects := a.run.NewObjects()
	for _, part := range parts {
		if err := objects.AppendAll(resource.Step{Action: "sources", At: a.At}, part); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// place settles the namespace of an object, and marks it as the Application's.
func (a *application) place(part *resmap.ResMap, slot int, scope gitops.Scope) error {
	object := part.At(slot)
	namespace := a.Destination.Namespace
	id := object.Id()
	root := object.Node()
	if metadata := node.Get(root, "metadata"); metadata != nil && !node.IsMap(metadata) {
		return diag.Errorf(source.Of(metadata), "expected a map for metadata, found %s", node.Describe(metadata))
	}
	// A CRD is not marked, unless it has to be rid of a namespace.
	isTracked := !crd.Is(id.Ref()) || id.Namespace != ""
	switch {
	case isHook(root):
		isTracked = !crd.Is(id.Ref())
	case scope == gitops.ClusterScoped && id.Namespace != "":
		root = node.With(root, "metadata", node.Without(node.Get(root, "metadata"), "namespace"))
	case scope == gitops.ClusterScoped || id.Namespace != "":
	case namespace.Value != "":
		root = node.WithPath(root, node.String(namespace.At, namespace.Value), "metadata", "namespace")
	case scope == gitops.Namespaced:
		return diag.Errorf(source.Of(root), "%s has no namespace", id).Also(a.Destination.At, "the destination has none either")
	}
	if root != object.Node() {
		object = object.WithNode(root)
		part.Set(slot, resource.Step{Action: "destination.namespace", At: namespace.At.Or(a.Destination.At)}, object)
	}
	if !isTracked {
		return nil
	}
	at := source.Of(node.Get(a.run.Definition.Node(), "metadata", "name"))
	// The mark spells out these names.
	ownNamespace := node.Get(a.run.Definition.Node(), "metadata", "namespace")
	if secret.ShownRef(id.Ref(), root) != id.Ref() || namespace.At.IsSecret() || secret.Is(ownNamespace) {
		at = at.Secret()
	}
	root, err := a.tracked(object, at)
	if err == nil {
		part.Set(slot, resource.Step{Action: "tracking", At: at}, object.WithNode(root))
	}
	return err
}

// isHook reports whether an object is applied only during a sync. It is shown as Argo CD
// shows it, with its namespace as written, and goes to the destination's if it has none.
func isHook(root *yaml.Node) bool {
	annotations := node.Get(root, "metadata", "annotations")
	if phases := node.Get(annotations, hookKey); phases != nil {
		return phases.Value != "Skip"
	}
	phases := node.Get(annotations, gitops.HelmHook)
	return phases != nil && phases.Value != "crd-install"
}

// tracked returns an object with the annotation or the label by which Argo CD knows it.
func (a *application) tracked(object *resource.Resource, at source.Pos) (root *yaml.Node, err error) {
	const installationKey, maxLabel = "argocd.argoproj.io/installation-id", 63
	id := object.Id()
	root = object.Node()
	method := a.argo.Setting("application.resourceTrackingMethod").Value
	if !object.Named() {
		id.Name = ""
	}
	if method != "label" {
		trackingID := a.name + ":" + id.Group() + "/" + id.Kind + ":" + cmp.Or(id.Namespace, a.Destination.Namespace.Value) + "/" + id.Name
		root, err = withMark(root, "annotations", "argocd.argoproj.io/tracking-id", node.String(at, trackingID))
		if err != nil {
			return nil, err
		}
		annotations := node.Without(node.Get(root, "metadata", "annotations"), installationKey)
		if installation := a.argo.Setting("installationID"); installation.Value != "" {
			annotations = node.With(annotations, installationKey, node.String(installation.At, installation.Value))
		}
		root = node.WithPath(root, annotations, "metadata", "annotations")
	}
	name := a.name
	switch {
	case method != "label" && method != "annotation+label":
		return root, nil
	case method != "label" && len(name) > maxLabel:
		name = strings.TrimRight(name[:maxLabel], "-._")
	}
	return withMark(root, "labels", cmp.Or(a.argo.Setting("application.instanceLabelKey").Value, "app.kubernetes.io/instance"),
		node.String(at, name))
}

// withMark sets a label or an annotation. Argo CD fails if any of the others is no string.
func withMark(root *yaml.Node, field, key string, value *yaml.Node) (*yaml.Node, error) {
	marks := node.Get(root, "metadata", field)
	if !node.IsNull(marks) && !node.IsMap(marks) {
		return nil, diag.Errorf(source.Of(marks), "expected a map for %s, found %s", field, node.Describe(marks))
	}
	for name, mark := range node.Entries(marks) {
		if read, err := scalar.Resolve(mark, false); !node.IsScalar(mark) || err != nil || read.Kind != scalar.String {
			return nil, diag.Errorf(source.Of(mark), "expected a string for %s under %s, found %s", name.Value, field, node.Describe(mark)).
				Hint("put it in quotes")
		}
	}
	return node.WithPath(root, value, "metadata", field, key), nil
}

// dropRepeated keeps the last of the objects that have one identity.
func (a *application) dropRepeated(parts []*resmap.ResMap, scopes *scopes) {
	type identity struct{ group, kind, namespace, name string }
	type place struct {
		part *resmap.ResMap
		slot int
	}
	seen := map[identity]place{}
	for _, part := range parts {
		for slot, object := range part.All() {
			id := object.Id()
			at := source.Of(object.Node())
			if !object.Named() && node.Text(object.Node(), "metadata", "generateName") != "" {
				continue
			}
			key := identity{id.Group(), id.Kind, cmp.Or(id.Namespace, a.Destination.Namespace.Value), id.Name}
			if scopes.of(id) == gitops.ClusterScoped {
				key.namespace = ""
			}
			if earlier, repeated := seen[key]; repeated {
				a.run.Report.Warn(diag.DroppedObject, source.Of(earlier.part.At(earlier.slot).Node()),
					"the Application has %s twice, and only the last counts", id).
					Also(at, "this one is kept").Hint("remove or rename one")
				earlier.part.Set(earlier.slot, resource.Step{Action: "repeated object", At: at}, nil)
			}
			seen[key] = place{part, slot}
		}
	}
}
