package resourceset

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resource"
)

// The annotations by which an object gets something of a ConfigMap or a Secret.
const (
	copyFrom              = Group + "/copyFrom"
	convertKubeConfigFrom = Group + "/convertKubeConfigFrom"
	checksumFrom          = Group + "/checksumFrom"
)

const configMapKind = "ConfigMap"

// fillIn follows those annotations. Checksums come last, since they may be of what is copied.
func (g *generator) fillIn() error {
	objects := g.output.Objects
	for slot, object := range objects.All() {
		id := object.Id()
		var err error
		holdsData := id.Group() == "" && (id.Kind == configMapKind || id.Kind == secret.Kind)
		if from := gitops.Annotation(object, copyFrom); from != nil && holdsData {
			err = g.fill(slot, from, "copyFrom", g.copiedData)
		}
		if from := gitops.Annotation(object, convertKubeConfigFrom); from != nil && id.Group() == "" && id.Kind == configMapKind {
			err = cmp.Or(err, g.fill(slot, from, "convertKubeConfigFrom", g.convertedKubeConfig))
		}
		if err != nil {
			return err
		}
	}
	for slot, object := range objects.All() {
		root, err := g.withChecksums(nil, object.Node())
		if err != nil {
			return err
		}
		if root != object.Node() {
			objects.Set(slot, resource.Step{Action: "checksumFrom", At: gitops.PlaceOf(object)}, object.WithNode(root))
		}
	}
	return nil
}

// fill edits an object with a function that returns nil if the data is not known.
func (g *generator) fill(slot int, from *yaml.Node, action string, edit func(root, from *yaml.Node) (*yaml.Node, error)) error {
	object := g.output.Objects.At(slot)
	root, err := edit(object.Node(), from)
	switch {
	case err != nil:
		return diag.At(source.Of(from), err)
	case root == nil:
		g.output.Unfilled[object.Id()] = true
	default:
		g.output.Objects.Set(slot, resource.Step{Action: action, At: source.Of(from)}, object.WithNode(root))
	}
	return nil
}

// dataObject finds the one that NAMESPACE/NAME means, first among the set's own. If there is none it says so, and returns nil.
func (g *generator) dataObject(kind, ref string, at source.Pos) (*resource.Resource, error) {
	namespace, name, _ := strings.Cut(ref, "/")
	if namespace == "" || name == "" || strings.Contains(name, "/") {
		return nil, diag.Errorf(at, "expected the %s as NAMESPACE/NAME", kind)
	}
	id := resource.ResId{APIVersion: "v1", Kind: kind, Namespace: namespace, Name: name}
	if slots := g.output.Objects.Find(id); len(slots) > 0 && !g.output.Unfilled[id] {
		return g.output.Objects.At(slots[0]), nil
	}
	object := g.run.Get("", kind, namespace, name)
	if object == nil {
		g.run.DoesWithout(gitops.Requirement{Id: gitops.Id{Kind: kind, Namespace: namespace, Name: name}, At: at})
		g.run.Report.Warn(diag.UnknownData, at, "nothing renders %s", id)
	}
	return object, nil
}

// valuesOf returns the data of an object by key, and pays for a copy of it.
func (g *generator) valuesOf(object *resource.Resource, at source.Pos) (map[string]settings.Text, error) {
	pairs, err := gitops.DataOf(object)
	values := map[string]settings.Text{}
	for _, pair := range pairs {
		values[pair.Key.Value] = pair.Value
		err = cmp.Or(err, g.run.Report.Spend(at, int64(budget.PerNode+budget.PerByte*len(pair.Value.Value))))
	}
	return values, err
}

func (g *generator) copiedData(root, from *yaml.Node) (*yaml.Node, error) {
	at := source.Of(from)
	kind := node.Text(root, "kind")
	original, err := g.dataObject(kind, node.Text(from), at)
	if original == nil {
		return nil, err
	}
	values, err := g.valuesOf(original, at)
	if err != nil {
		return nil, err
	}
	var content []*yaml.Node
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value := values[key]
		if kind == secret.Kind && !gitops.IsMasked(value.Value) {
			value.Value = base64.StdEncoding.EncodeToString([]byte(value.Value))
		}
		content = append(content, node.String(value.At.Public(), key), node.String(value.At, value.Value))
	}
	if binary := node.Get(original.Node(), "binaryData"); binary != nil {
		root = node.With(root, "binaryData", binary)
	}
	return node.With(root, "data", node.Map(at, content...)), nil
}

// convertedKubeConfig adds the address and the authority of the first cluster, unless the ConfigMap has its own.
func (g *generator) convertedKubeConfig(root, from *yaml.Node) (*yaml.Node, error) {
	at := source.Of(from)
	ref, key, hasKey := strings.Cut(node.Text(from), ":")
	original, err := g.dataObject(secret.Kind, ref, at)
	if original == nil {
		return nil, err
	}
	values, err := g.valuesOf(original, at)
	if err != nil {
		return nil, err
	}
	config := values[key]
	if !hasKey {
		config = cmp.Or(values["kubeconfig"], values["value"])
	}
	if gitops.IsMasked(config.Value) {
		g.run.Report.Warn(diag.UnknownData, at, "%s is encrypted", original.Id())
		return nil, nil
	}

	// The reader's messages could show some of the text.
	parsed, _ := yamlread.InlineSettings(node.String(config.At, config.Value), nil, g.run.Report.Fork())
	clusters := node.Items(node.Get(parsed, "clusters"))
	if len(clusters) == 0 {
		return nil, diag.Errorf(at, "%s has no kubeconfig with a cluster under that key", original.Id())
	}
	cluster := node.Get(clusters[0], "cluster")
	authority, err := base64.StdEncoding.DecodeString(node.Text(cluster, "certificate-authority-data"))
	if err != nil {
		return nil, diag.Errorf(at, "the certificate authority in the kubeconfig of %s is not base64", original.Id())
	}
	for _, field := range [][2]string{{"address", node.Text(cluster, "server")}, {"ca.crt", string(authority)}} {
		if node.Get(root, "data", field[0]) == nil {
			root = node.WithPath(root, node.String(config.At, field[1]), "data", field[0])
		}
	}
	return root, nil
}

// withChecksums is for node.Rewrite. The operator's digest is not documented, so this is one that only changes as that does.
func (g *generator) withChecksums(key, n *yaml.Node) (*yaml.Node, error) {
	annotations := node.Get(n, "annotations")
	from := node.Get(annotations, checksumFrom)
	if from == nil || node.Text(key) != "metadata" {
		return node.Rewrite(n, g.withChecksums)
	}

	at := source.Of(from)
	digest := sha256.New()
	for _, ref := range gitops.Words(from) {
		kind, rest, _ := strings.Cut(ref, "/")
		if kind != configMapKind && kind != secret.Kind {
			return nil, diag.Errorf(at, "expected ConfigMap/NAMESPACE/NAME or Secret/NAMESPACE/NAME")
		}
		object, err := g.dataObject(kind, rest, source.Of(from))
		if err != nil {
			return nil, err
		}
		if object == nil {
			continue
		}
		values, err := g.valuesOf(object, at)
		if err != nil {
			return nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(values)) {
			// One could guess a Secret's value by its digest.
			at = at.AsSecretAs(values[name].At)
			_, _ = fmt.Fprintf(digest, "%q %q\n", name, values[name].Value) // A hash takes all.
		}
	}
	g.run.Report.Warn(diag.UnknownData, source.Of(from), "the checksum changes with the data, but is not the operator's").
		Hint("rely on it only to compare")
	sum := node.String(at, fmt.Sprintf("sha256:%x", digest.Sum(nil)))
	return node.With(n, "annotations", node.With(annotations, Group+"/checksum", sum)), nil
}
