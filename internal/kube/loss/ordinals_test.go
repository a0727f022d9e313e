package loss

import (
	"testing"

	"github.com/kply/kply/internal/kube/apiobject"
)

func TestPodsOutsideTheOrdinalsLoseTheirClaims(t *testing.T) {
	set := func(start, replicas int64) apiobject.Map {
		return apiobject.Map{"spec": apiobject.Map{
			"replicas": replicas, "ordinals": apiobject.Map{"start": start}, "volumeClaimTemplates": []any{apiobject.Map{}},
			"persistentVolumeClaimRetentionPolicy": apiobject.Map{"whenScaled": "Delete"},
		}}
	}
	for i, c := range []struct {
		before, after apiobject.Map
		want          bool
	}{
		{set(0, 3), set(0, 2), true},
		{set(0, 3), set(1, 5), true},
		{set(2, 3), set(0, 3), true},
		{set(2, 3), set(0, 5), false},
		{set(0, 0), set(4, 1), false},
	} {
		if got := deletesClaimsOfPods(c.before, c.after); got != c.want {
			t.Errorf("case %d: got %t", i, got)
		}
	}
}
