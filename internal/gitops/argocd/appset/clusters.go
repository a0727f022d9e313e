package appset

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/argocd/instance"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// clusterRows gives the clusters by name, where Argo CD has no order, and then its own.
func (s *set) clusterRows(generator *yaml.Node) ([]row, error) {
	spec, err := gitops.Decode[struct {
		Values   settings.Pairs
		FlatList bool
	}](generator, s.run.Report)
	if err != nil {
		return nil, err
	}
	filter, err := gitops.DecodeSelector(node.Get(generator, "selector"), s.run.Report)
	if err != nil {
		return nil, err
	}
	at := source.Of(generator)
	byName := map[string]instance.Cluster{}
	for _, cluster := range s.knownClusters(at) {
		if filter.Matches(cluster.Labels) {
			byName[cluster.Name] = cluster
		}
	}
	var rows []row
	hasLocal := false
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		cluster := byName[name]
		rows = append(rows, row{cluster.At, s.clusterParameters(cluster)})
		hasLocal = hasLocal || cluster.Server == instance.LocalServer
	}
	if filter.IsEmpty() && !hasLocal {
		rows = append(rows, row{at, identityOf(instance.Cluster{Name: instance.LocalName, Server: instance.LocalServer})})
	}
	var all []parameters
	for _, r := range rows {
		if err := s.addValues(r.parameters, spec.Values); err != nil {
			return nil, diag.Also(err, r.at, "the parameters come from here")
		}
		all = append(all, r.parameters)
	}
	if spec.FlatList {
		return []row{{at, parameters{"clusters": all}}}, nil
	}
	return rows, nil
}

func (s *set) knownClusters(at source.Pos) []instance.Cluster {
	if s.clusters != nil {
		return s.clusters
	}
	s.clusters = append([]instance.Cluster{}, s.argo.Clusters()...)
	if len(s.clusters) == 0 {
		s.run.Report.Warn(diag.NotRendered, at, "no cluster Secret is known, so this generator sees no other cluster than Argo CD's own").
			Hint("if there are others, give their Secrets with --given")
	}
	for _, cluster := range s.clusters {
		if _, address, _ := strings.Cut(cluster.Server, "://"); address != "" && cluster.Server != instance.LocalServer {
			// A cluster's name is from its Secret too, but is what its Applications are called by.
			s.secrets = append(s.secrets, secret.Spellings(address)...)
			s.run.Report.Withhold(address)
		}
	}
	return s.clusters
}

func identityOf(cluster instance.Cluster) parameters {
	return parameters{"name": cluster.Name, "nameNormalized": normalize(cluster.Name), "server": cluster.Server, "project": cluster.Project}
}

func (s *set) clusterParameters(cluster instance.Cluster) parameters {
	p := identityOf(cluster)
	into, prefix := p, "metadata."
	if s.GoTemplate {
		into, prefix = parameters{}, ""
		p["metadata"] = into
	}
	s.putStrings(into, prefix+"labels", maps.Clone(cluster.Labels))
	s.putStrings(into, prefix+"annotations", maps.Clone(cluster.Annotations))
	return p
}
