package argocd

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/argocd/instance"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
)

// applicationSpec holds the fields of an Application that bear on its objects.
type applicationSpec struct {
	At          source.Pos `key:"-"`
	Project     settings.Text
	Destination destination

	Source         *yaml.Node
	Sources        []*yaml.Node
	SourceHydrator struct{ DrySource *yaml.Node }
}

type destination struct {
	At                      source.Pos `key:"-"`
	Server, Name, Namespace settings.Text
}

// application is one rendering of an Application.
type application struct {
	*Controller
	applicationSpec
	run  *gitops.Run
	argo *instance.Instance
	// name is what Argo CD calls it: one outside Argo CD's namespace has its own before its name.
	name string
	// cluster is as Output.Destination.
	cluster string
	// refs holds the sources that values files can start from, by "$" and their ref.
	refs map[string]sourceSpec
}

func (c *Controller) renderApplication(ctx context.Context, run *gitops.Run, argo *instance.Instance) (gitops.Output, error) {
	spec, err := gitops.Decode[applicationSpec](instance.Pruned(node.Get(run.Definition.Node(), "spec"), run.Report), run.Report)
	if err != nil {
		return gitops.Output{}, err
	}
	a := &application{Controller: c, applicationSpec: spec, run: run, argo: argo, name: run.Id.Name}
	if argo.UnitNamespace != argo.Namespace {
		a.name = argo.UnitNamespace + "_" + a.name
	}
	server, serverErr := a.server()
	if server != instance.LocalServer {
		a.cluster = server
	}
	sources, err := a.sources()
	errs := []error{serverErr, err}
	// Every source is rendered, so that all faults are named and all reads are known.
	var parts []*resmap.ResMap
	for _, s := range sources {
		rendered, err := a.renderSource(ctx, s)
		parts = append(parts, rendered...)
		errs = append(errs, diag.At(s.At, err))
	}
	if err := errors.Join(errs...); err != nil {
		return gitops.Output{}, err
	}
	scopes := a.newScopes(parts)
	objects, err := a.join(parts, scopes, server)
	return gitops.Output{Objects: objects, Destination: a.cluster, DefaultNamespace: a.Destination.Namespace.Value}, err
}

// server returns the URL of the destination, or its name if no cluster Secret tells the URL.
func (a *application) server() (string, error) {
	switch d := a.Destination; {
	case d.Server.Value != "" && d.Name.Value != "":
		return "", diag.Errorf(d.Name.At, "the destination has both a server and a name").Hint("keep one")
	case d.Server.Value != "":
		return strings.TrimRight(d.Server.Value, "/"), nil
	case d.Name.Value == "":
		return "", diag.Errorf(d.At.Or(a.At), "expected a destination with a server or a name")
	case d.Name.Value == instance.LocalName:
		return instance.LocalServer, nil
	}
	clusters := a.argo.Clusters()
	if i := slices.IndexFunc(clusters, func(c instance.Cluster) bool { return c.Name == a.Destination.Name.Value }); i >= 0 {
		return cmp.Or(strings.TrimRight(clusters[i].Server, "/"), clusters[i].Name), nil
	}
	return a.Destination.Name.Value, nil
}

// sources returns the sources that have objects, and notes the refs.
func (a *application) sources() ([]sourceSpec, error) {
	written := a.Sources
	// A hydrator syncs what it has made of the dry source.
	if len(written) == 0 || a.SourceHydrator.DrySource != nil {
		single := cmp.Or(a.SourceHydrator.DrySource, a.Source)
		if node.IsEmpty(single) {
			return nil, diag.Errorf(a.At, "expected a source or sources")
		}
		written = []*yaml.Node{single}
		a.Sources = nil
	}
	a.refs = map[string]sourceSpec{}
	var sources []sourceSpec
	var errs []error
	for _, n := range written {
		s, err := decodeSource(n, a.run.Report)
		isRef := s.Ref.Value != "" && a.Sources != nil
		if err == nil && isRef {
			err = a.addRef(s)
		}
		switch {
		case err != nil:
			errs = append(errs, err)
		case s.Path.Value != "" || s.Chart.Value != "":
			sources = append(sources, s)
		case !isRef:
			errs = append(errs, diag.Errorf(s.At, "expected a path or a chart").Hint("the path of the repository's root is ."))
		}
	}
	if errs != nil {
		return nil, errors.Join(errs...)
	}
	return sources, nil
}

func (a *application) addRef(s sourceSpec) error {
	isOdd := func(r rune) bool {
		return r != '-' && r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	}
	if strings.ContainsFunc(s.Ref.Value, isOdd) {
		return diag.Errorf(s.Ref.At, "expected a ref of letters, digits, - and _")
	}
	if first, taken := a.refs["$"+s.Ref.Value]; taken {
		return diag.Errorf(s.Ref.At, "two sources have the ref %s", s.Ref.Value).Also(first.Ref.At, "the other one is here")
	}
	a.refs["$"+s.Ref.Value] = s
	return nil
}
