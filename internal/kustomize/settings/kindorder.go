package settings

import (
	"cmp"
	"slices"
)

// KindRanking lists the kinds that go before and after all others, in the output and
// among field specs: what others depend on comes first, and webhooks come last.
type KindRanking struct{ First, Last []string }

// DefaultKindRanking returns the order that holds unless sortOptions gives another.
func DefaultKindRanking() KindRanking {
	return KindRanking{
		First: []string{
			"Namespace", "ResourceQuota", "StorageClass", "CustomResourceDefinition", "ServiceAccount",
			"PodSecurityPolicy", "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "ConfigMap",
			"Secret", "Endpoints", "Service", "LimitRange", "PriorityClass", "PersistentVolume",
			"PersistentVolumeClaim", "Deployment", "StatefulSet", "CronJob", "PodDisruptionBudget",
		},
		Last: []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"},
	}
}

// KindRank is a kind's place in a KindRanking.
type KindRank struct {
	rank int
	text string
}

// Ranks returns a function that gives the place of a kind. One that is listed twice goes to the later place.
func (o KindRanking) Ranks() func(Kinds) KindRank {
	ranks := make(map[string]int, len(o.First)+len(o.Last)+1)
	for i, kind := range slices.Concat(o.First, []string{""}, o.Last) {
		ranks[kind] = i - len(o.First)
	}
	delete(ranks, "")
	return func(k Kinds) KindRank {
		// A tilde sorts after letters, so a missing part comes last.
		return KindRank{ranks[k.Kind], cmp.Or(k.Group, "~G") + "_" + cmp.Or(k.Version, "~V") + "_" + cmp.Or(k.Kind, "~K")}
	}
}

// Compare orders two KindRanks.
func (k KindRank) Compare(other KindRank) int {
	return cmp.Or(cmp.Compare(k.rank, other.rank), cmp.Compare(k.text, other.text))
}

// SortByKind orders items by their kinds, and keeps the order of those of one kind.
func SortByKind[T any](items []T, kinds func(T) Kinds) {
	rankOf := DefaultKindRanking().Ranks()
	keys := map[Kinds]KindRank{}
	for _, item := range items {
		if _, ok := keys[kinds(item)]; !ok {
			keys[kinds(item)] = rankOf(kinds(item))
		}
	}
	slices.SortStableFunc(items, func(a, b T) int { return keys[kinds(a)].Compare(keys[kinds(b)]) })
}
