package flux

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/matchcost"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resource"
)

// generatorSpec is the spec of an ArtifactGenerator.
type generatorSpec struct {
	Sources []struct {
		reference
		Alias settings.Text
	}
	PathPattern settings.Text
	Artifacts   []struct {
		Name settings.Text
		Copy []copyRule
	}
}

// include is an entry of a GitRepository's include.
type include struct {
	At               source.Pos `key:"-"`
	Repository       reference
	FromPath, ToPath settings.Text
}

// externalArtifact finds the ArtifactGenerator that makes an artifact, and makes it.
func (c *Controller) externalArtifact(ctx context.Context, run *gitops.Run, ref reference, depth int) (*snapshot.Snapshot, error) {
	if tree := run.Mapped(ref.key()); tree != nil {
		return c.artifact(run, tree, keepAll), nil
	}
	inNamespace := func(object *resource.Resource) bool { return object.Id().Namespace == ref.Namespace.Value }
	for _, object := range run.List("source.extensions.fluxcd.io", "ArtifactGenerator", inNamespace) {
		spec, err := gitops.Spec[generatorSpec](object, run.Report)
		if err != nil {
			return nil, err
		}
		g := generator{spec, func(alias string, at source.Pos) (*snapshot.Snapshot, error) {
			for _, s := range spec.Sources {
				if s.Alias.Value == alias {
					return c.source(ctx, run, s.from(ref.Namespace.Value, at), depth+1)
				}
			}
			return nil, diag.Errorf(at, "no source has the alias %q", alias)
		}}
		switch copies, found, err := g.copiesFor(run, ref.Name.Value); {
		case err != nil:
			return nil, err
		case found:
			return c.generate(ctx, run, ref, copies)
		}
	}
	return nil, gitops.Lackf(ref.At, "no ArtifactGenerator makes %s", ref).Hint("give its folder with --source " + ref.key() + "=DIR")
}

// keepAll is a rule that ignores nothing, and so turns the usual ones off.
const keepAll = "!*"

type generator struct {
	generatorSpec
	source func(alias string, at source.Pos) (*snapshot.Snapshot, error)
}

// copiesFor returns what makes the artifact of a name, if this generator does.
func (g generator) copiesFor(run *gitops.Run, name string) (copies []copying, found bool, err error) {
	matches, err := g.captures(run)
	for _, captures := range matches {
		fill := strings.NewReplacer(captures...)
		for _, artifact := range g.Artifacts {
			if !strings.EqualFold(fill.Replace(artifact.Name.Value), name) {
				continue
			}
			for _, rule := range artifact.Copy {
				rule.From.Value, rule.To.Value = fill.Replace(rule.From.Value), fill.Replace(rule.To.Value)
				copied, err := g.resolve(rule)
				if err != nil {
					return nil, true, err
				}
				copies = append(copies, copied)
			}
			return copies, true, nil
		}
	}
	return nil, false, err
}

func (g generator) resolve(rule copyRule) (copying, error) {
	to, ok := strings.CutPrefix(rule.To.Value, "@artifact/")
	if !ok {
		return copying{}, diag.Errorf(rule.To.At.Or(rule.At), "expected a destination that starts with @artifact/")
	}
	for _, pattern := range append([]settings.Text{rule.From}, rule.Exclude...) {
		if err := matchcost.CheckGlob(pattern.Value); err != nil {
			return copying{}, diag.At(pattern.At, err)
		}
	}
	tree, from, err := g.locate(rule.From, rule.At)
	return copying{
		at:       rule.From.At,
		tree:     tree,
		from:     from,
		to:       to,
		exclude:  settings.Values(rule.Exclude),
		strategy: rule.Strategy.Value,
	}, err
}

// locate splits @alias/path.
func (g generator) locate(text settings.Text, at source.Pos) (tree *snapshot.Snapshot, name string, err error) {
	alias, name, ok := strings.Cut(text.Value, "/")
	if !ok || !strings.HasPrefix(alias, "@") {
		return nil, "", diag.Errorf(text.At.Or(at), "expected a path of the form @ALIAS/PATH")
	}
	tree, err = g.source(alias[1:], text.At)
	return tree, name, err
}

// captures returns, for each folder that pathPattern matches, its placeholders and their values in turn.
func (g generator) captures(run *gitops.Run) ([][]string, error) {
	if g.PathPattern.Value == "" {
		return [][]string{nil}, nil
	}
	tree, pattern, err := g.locate(g.PathPattern, g.PathPattern.At)
	if err != nil {
		return nil, err
	}
	type match struct {
		dir      string
		captures []string
	}
	matches := []match{{dir: "."}}
	for segment := range strings.SplitSeq(strings.Trim(pattern, "/"), "/") {
		before, rest, _ := strings.Cut(segment, "{")
		name, after, isCapture := strings.Cut(rest, "}")
		var next []match
		for _, m := range matches {
			children, err := run.Subfolders(tree, m.dir)
			if err != nil {
				return nil, diag.At(g.PathPattern.At, err)
			}
			for _, child := range children {
				value, hasPrefix := strings.CutPrefix(child, before)
				if value, hasSuffix := strings.CutSuffix(value, after); isCapture && hasPrefix && hasSuffix && value != "" {
					next = append(next, match{path.Join(m.dir, child), slices.Concat(m.captures, []string{"{" + name + "}", value})})
				} else if fits, _ := path.Match(segment, child); fits && !isCapture {
					next = append(next, match{path.Join(m.dir, child), m.captures})
				}
			}
		}
		matches = next
	}
	var all [][]string
	for _, m := range matches {
		all = append(all, m.captures)
	}
	return all, nil
}

// withIncluded returns a repository with the content of others copied into it.
func (c *Controller) withIncluded(
	ctx context.Context, run *gitops.Run, own *snapshot.Snapshot, ref reference, includes []include, depth int,
) (*snapshot.Snapshot, error) {
	copies := []copying{{at: ref.At, tree: own, from: "**"}}
	for _, each := range includes {
		other := reference{Kind: ref.Kind, Name: each.Repository.Name}.from(ref.Namespace.Value, each.At)
		tree, err := c.source(ctx, run, other, depth+1)
		if err != nil {
			return nil, err
		}
		copied := copying{at: each.At, tree: tree, from: path.Clean("/" + each.FromPath.Value)[1:], to: each.ToPath.Value, asNamed: true}
		if copied.to == "" {
			copied.to = each.Repository.Name.Value
		}
		copies = append(copies, copied)
	}
	return c.generate(ctx, run, ref, copies)
}
