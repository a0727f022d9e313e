package validate_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
)

// TestSharedObjectIsCheckedOnce has builds run at once, and wants the very same Problem from each.
func TestSharedObjectIsCheckedOnce(t *testing.T) {
	c := readCase(t, "testdata/custom-crd.txtar")
	widget, crd := c.objects[:1], c.objects[1:]
	validator, err := validate.New(validate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	problems := make([]*diag.Problem, 8)
	var builds sync.WaitGroup
	for i := range problems {
		builds.Go(func() {
			problems[i], _ = errors.AsType[*diag.Problem](validator.For(validate.Cluster{CRDs: crd}).Objects(widget, new(diag.Reporter)))
		})
	}
	builds.Wait()
	for _, p := range problems {
		if p == nil || p != problems[0] {
			t.Fatalf("got %v and %v, want one Problem", problems[0], p)
		}
	}
	if err := validator.Objects(widget, new(diag.Reporter)); err != nil {
		t.Errorf("another cluster's CRD was used: %v", err)
	}
}

func TestSizeLimits(t *testing.T) {
	validator, _ := validate.New(validate.Options{})
	for format, most := range map[string]int{
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: %s}, binaryData: {b: Yg==}}": 1<<20 - 1,
		"{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: %s}}":                     1 << 20,
		"{apiVersion: v1, kind: Secret, metadata: {name: a, annotations: {a: %s}}}":                    256<<10 - 1,
	} {
		for _, size := range []int{most, most + 1} {
			_, root := parse(t, fmt.Sprintf(format, strings.Repeat("x", size)))
			if err := validator.Objects([]*yaml.Node{root}, new(diag.Reporter)); (err != nil) != (size > most) {
				t.Errorf("%s with %d bytes: %v", format, size, err)
			}
		}
	}
}
