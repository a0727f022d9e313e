package appset

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"dario.cat/mergo"
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

type combination struct {
	Generators []*yaml.Node
	MergeKeys  []string
}

// combine runs a matrix or a merge.
func (s *set) combine(ctx context.Context, kind string, generator *yaml.Node, depth int) ([]row, error) {
	spec, err := gitops.Decode[combination](generator, s.run.Report)
	switch count := len(spec.Generators); {
	case err != nil:
		return nil, err
	case depth > 1:
		return nil, errors.New("matrix and merge generators can be nested only once")
	case kind == "matrix" && count != 2:
		return nil, fmt.Errorf("expected two generators in a matrix, found %d", count)
	case kind == "matrix":
		return s.matrix(ctx, spec, depth)
	case count < 2 || len(spec.MergeKeys) == 0:
		return nil, errors.New("expected mergeKeys and at least two generators in a merge")
	}
	return s.merge(ctx, spec, depth)
}

func (s *set) child(ctx context.Context, entry *yaml.Node, outer parameters, depth int) ([]row, error) {
	kinds, err := kindsIn(entry)
	if err != nil {
		return nil, err
	}
	if len(kinds) > 1 {
		return nil, diag.Errorf(source.Of(entry), "expected one generator in this entry, found %d", len(kinds))
	}
	return s.generate(ctx, entry, kinds[0], outer, depth+1)
}

func (s *set) matrix(ctx context.Context, spec combination, depth int) (rows []row, err error) {
	firsts, err := s.child(ctx, spec.Generators[0], nil, depth)
	if err != nil {
		return nil, err
	}
	for _, first := range firsts {
		seconds, err := s.child(ctx, spec.Generators[1], first.parameters, depth)
		if err != nil {
			return nil, diag.Also(err, first.at, "the row of the first generator comes from here")
		}
		for _, second := range seconds {
			both, err := s.cross(first, second)
			if err != nil {
				return nil, err
			}
			rows = append(rows, row{first.at, both})
		}
		if err := s.count(ctx, 0, len(rows)); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// cross joins two rows of a matrix.
func (s *set) cross(first, second row) (parameters, error) {
	if err := s.run.Report.Spend(second.at, parameterCost*int64(len(first.parameters)+len(second.parameters))); err != nil {
		return nil, err
	}
	both := parameters{}
	if s.GoTemplate {
		return both, errors.Join(overlay(both, second), overlay(both, first))
	}
	for key, value := range first.parameters {
		both[key] = fmt.Sprint(value)
	}
	for _, key := range slices.Sorted(maps.Keys(second.parameters)) {
		value := fmt.Sprint(second.parameters[key])
		if other, taken := both[key]; taken && other != value {
			return nil, diag.Errorf(second.at, "both generators of the matrix give %s, with different values", key).
				Also(first.at, "the other one comes from here").Hint("rename one, or give a git generator a pathParamPrefix")
		}
		both[key] = value
	}
	return both, nil
}

// overlay merges deeply with the library that Argo CD uses, which panics on maps of different types.
func overlay(onto parameters, over row) (err error) {
	defer func() {
		if recover() != nil || err != nil {
			err = diag.Errorf(over.at, "Argo CD cannot merge these parameters with those of the other generator").
				Hint("the values of a list do not merge with those of a clusters or git generator: give them another name")
		}
	}()
	return mergo.Merge(&onto, over.parameters, mergo.WithOverride)
}

// merge keeps the order of the first generator, where Argo CD has none.
func (s *set) merge(ctx context.Context, spec combination, depth int) ([]row, error) {
	var rows []row
	var base map[string]row
	for i, entry := range spec.Generators {
		own, err := s.child(ctx, entry, nil, depth)
		if err != nil {
			return nil, err
		}
		keys, byKey, err := index(own, spec.MergeKeys)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			rows, base = own, byKey
			continue
		}
		for _, key := range keys {
			if under, ok := base[key]; ok && !s.GoTemplate {
				maps.Copy(under.parameters, byKey[key].parameters)
			} else if ok {
				err = cmp.Or(err, overlay(under.parameters, byKey[key]))
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// index returns the key of each row, and the row of each key.
func index(rows []row, mergeKeys []string) (keys []string, byKey map[string]row, err error) {
	byKey = map[string]row{}
	for _, r := range rows {
		var values []any
		for _, name := range mergeKeys {
			values = append(values, r.parameters[name])
		}
		key, err := json.Marshal(values)
		if err != nil {
			return nil, nil, diag.At(r.at, err)
		}
		if first, taken := byKey[string(key)]; taken {
			return nil, nil, diag.Errorf(r.at, "two rows of one generator have the same values for the mergeKeys").
				Also(first.at, "the other one comes from here").
				Hint("a key that the rows lack is the same in all; under goTemplate a key with dots is such a one")
		}
		keys = append(keys, string(key))
		byKey[string(key)] = r
	}
	return keys, byKey, nil
}
