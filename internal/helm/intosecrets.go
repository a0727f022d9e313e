package helm

import (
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

// HiddenInSecrets returns those strings among the release's values that go into the data of a Secret, and do not show there as they are.
// It costs nothing if each such datum is just one of the values. It fails only if ctx is done.
func (r *Rendering) HiddenInSecrets(ctx context.Context) ([]string, error) {
	left := newAllowance(maxIntoSecretsProbes)
	isValue := sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for _, l := range r.inForce() {
			set[textOf(l.Data)] = true
		}
		return set
	})
	var texts []string
	for _, o := range r.outputs {
		data := secretData(o)
		maps.DeleteFunc(data, func(_ *yaml.Node, datum string) bool { return isValue()[datum] })
		if len(data) == 0 {
			continue
		}
		allData := strings.Join(slices.Collect(maps.Values(data)), "\n")
		unseen := slices.DeleteFunc(slices.Clone(r.inForce()), func(l *leaf) bool {
			text, _ := l.Data.(string)
			return !l.isSupplied || text == "" || l.At.IsSecret() || diag.HasWord(allData, text)
		})
		s := &search{Rendering: r, output: o, left: left}
		if err := s.behind(ctx, data, unseen); err != nil {
			return nil, err
		}
		for _, l := range s.found {
			texts = append(texts, textOf(l.Data))
		}
	}
	return texts, nil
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
