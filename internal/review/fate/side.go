package fate

import (
	"slices"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/workspace"
	"github.com/kply/kply/resource"
)

// side is a cluster at one time. Most changes touch few units, so it is indexed only as far as it is asked.
type side struct {
	cluster *workspace.Rendered
	units   map[gitops.Id]*holder
	// defined holds the units by the ids of their definitions.
	defined map[resource.ResId]*holder
	owners  map[gitops.Address][]*holder
}

// holder is a unit, or the entry, at one time.
type holder struct {
	*workspace.Target
	policy gitops.Policy

	cluster *workspace.Rendered
	objects map[resource.ResId]*gitops.Applied
	// local has the addresses without their cluster.
	local map[gitops.Address]*gitops.Applied
}

func newSide(cluster *workspace.Rendered) *side {
	s := &side{cluster: cluster, units: map[gitops.Id]*holder{}, defined: map[resource.ResId]*holder{}}
	if cluster == nil {
		return s
	}
	for _, target := range slices.Concat(cluster.Units, cluster.Unseen) {
		h := s.holderOf(target)
		s.units[target.Unit.Id] = h
		s.defined[target.Unit.Definition.Id()] = h
	}
	return s
}

func (s *side) holderOf(target *workspace.Target) *holder {
	h := &holder{Target: target, cluster: s.cluster}
	if target.Unit != nil {
		h.policy = target.Unit.Policy()
	}
	return h
}

// ownersOf returns the units that apply an object and own it.
func (s *side) ownersOf(address gitops.Address) []*holder {
	if s.owners != nil || s.cluster == nil {
		return s.owners[address]
	}
	s.owners = map[gitops.Address][]*holder{}
	for _, target := range s.cluster.Units {
		h := s.units[target.Unit.Id]
		for _, object := range h.Resources() {
			if a := h.applied(object); !a.IsHook && !a.NotApplied.Holds() {
				s.owners[a.Address] = append(s.owners[a.Address], h)
			}
		}
	}
	return s.owners[address]
}

func (h *holder) isRendered() bool { return h.State == workspace.StateRendered }

func (h *holder) index() {
	if h.objects != nil || h.Objects == nil {
		return
	}
	all := h.cluster.Applied(h.Target)
	h.objects = make(map[resource.ResId]*gitops.Applied, len(all))
	h.local = make(map[gitops.Address]*gitops.Applied, len(all))
	for i := range all {
		h.objects[all[i].Object.Id()] = &all[i]
		h.local[inAnyCluster(all[i].Address)] = &all[i]
	}
}

// applied tells of the holder's object that has the id of another, or returns nil.
func (h *holder) applied(object *resource.Resource) *gitops.Applied {
	h.index()
	return h.objects[object.Id()]
}

// at returns the holder's object of an address, in whatever cluster, or nil. The holder may be nil.
func (h *holder) at(address gitops.Address) *gitops.Applied {
	if h == nil {
		return nil
	}
	h.index()
	return h.local[inAnyCluster(address)]
}

func inAnyCluster(address gitops.Address) gitops.Address {
	address.Cluster = ""
	// The kinds of that old group were other views of the same objects.
	if address.Group == "apps" || address.Group == "networking.k8s.io" {
		address.Group = "extensions"
	}
	return address
}
