package helm

import (
	"github.com/kply/kply/internal/helm/values"

	"cmp"
	"context"
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// maxIntoSecretsProbes bounds the search in one release.
const maxIntoSecretsProbes = 30

// intoSecrets returns those strings among the release's values that are a datum of a Secret, or that a chart has transformed into one.
// One that is only a word of a longer datum is left out, since whole files of settings go into Secrets.
func (r *Rendering) intoSecrets(ctx context.Context) ([]*leaf, error) {
	left := newAllowance(maxIntoSecretsProbes)
	byText := sync.OnceValue(func() map[string][]*leaf {
		all := map[string][]*leaf{}
		for _, l := range r.inForce() {
			all[textOf(l.Data)] = append(all[textOf(l.Data)], l)
		}
		return all
	})
	var found []*leaf
	for _, o := range r.outputs {
		s := &search{Rendering: r, output: o, left: left}
		data := secretData(o)
		if len(data) == 0 {
			continue
		}
		transformed := maps.Clone(data)
		maps.DeleteFunc(transformed, func(_ *yaml.Node, datum string) bool { return byText()[datum] != nil })
		var alike []*leaf
		for _, datum := range slices.Compact(slices.Sorted(maps.Values(data))) {
			alike = append(alike, byText()[datum]...)
		}
		if err := s.confirm(ctx, data, alike); err != nil {
			return nil, err
		}
		if err := s.behind(ctx, transformed, r.unseenIn(transformed)); err != nil {
			return nil, err
		}
		found = append(found, s.found...)
	}
	return found, nil
}

// isWrittenText reports whether a value is a string of the release's that no Secret has supplied.
func (l *leaf) isWrittenText() bool {
	text, _ := l.Data.(string)
	return l.isSupplied && text != "" && !l.At.IsSecret()
}

// unseenIn returns the strings of the release that are no word of some data.
func (r *Rendering) unseenIn(data map[*yaml.Node]string) []*leaf {
	if len(data) == 0 {
		return nil
	}
	all := strings.Join(slices.Collect(maps.Values(data)), "\n")
	return slices.DeleteFunc(slices.Clone(r.inForce()), func(l *leaf) bool {
		return !l.isWrittenText() || diag.HasWord(all, textOf(l.Data))
	})
}

// confirm finds those of some values that have the text of a datum by more than chance. Once the probes have run out, all count.
func (s *search) confirm(ctx context.Context, data map[*yaml.Node]string, alike []*leaf) error {
	for _, l := range alike {
		switch {
		case !l.isWrittenText():
		case s.left.isSpent():
			s.found = append(s.found, l)
		default:
			if err := s.behind(ctx, data, []*leaf{l}); err != nil {
				return err
			}
		}
	}
	return nil
}

// guarded returns the values of some leaves, but for those that are part of an object's name, and so no secret.
func (r *Rendering) guarded(leaves []*leaf) (guarded []*values.Value) {
	if leaves == nil {
		return nil
	}
	var names []string
	for _, d := range r.inOrder() {
		for _, root := range d.roots {
			names = append(names, node.Text(root, "metadata", "name"), node.Text(root, "metadata", "namespace"))
		}
	}
	allNames := strings.Join(names, "\n")
	for _, l := range leaves {
		if !diag.HasWord(allNames, textOf(l.Data)) {
			guarded = append(guarded, l.Value)
		}
	}
	return guarded
}

// secretData returns the values of the Secrets in an output, each with its plain text.
func secretData(o *output) map[*yaml.Node]string {
	var data map[*yaml.Node]string
	for _, d := range o.documents {
		if d.kind != secret.Kind {
			continue
		}
		if data == nil {
			data = map[*yaml.Node]string{}
		}
		for _, value := range node.Entries(node.Get(d.roots[0], "stringData")) {
			data[value] = value.Value
		}
		for _, value := range node.Entries(node.Get(d.roots[0], "data")) {
			decoded, _ := base64.StdEncoding.DecodeString(value.Value) // Validation tells of one that is not base64.
			data[value] = string(decoded)
		}
	}
	maps.DeleteFunc(data, func(n *yaml.Node, _ string) bool { return n.Value == "" })
	return data
}

// behind finds the values of a group on which any of some data depend, by changing them all, and then each half.
func (s *search) behind(ctx context.Context, data map[*yaml.Node]string, group []*leaf) error {
	if len(data) == 0 || len(group) == 0 || s.left.isSpent() {
		return nil
	}
	result, err := s.tryChanging(ctx, group)
	if err != nil {
		return err
	}
	differs, isAltered := false, false
	for n := range data {
		other, has := result.differences[n]
		differs = differs || has
		isAltered = isAltered || other != nil
	}
	switch {
	case len(group) > 1 && (differs || result.hasFailed):
		half := len(group) / 2
		return cmp.Or(s.behind(ctx, data, group[:half]), s.behind(ctx, data, group[half:]))
	case isAltered:
		s.found = append(s.found, group[0])
	}
	return nil
}
