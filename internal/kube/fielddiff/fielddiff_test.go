package fielddiff

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/testing/yamltest"
)

func TestCompare(t *testing.T) {
	const service, secret = "apiVersion: v1\nkind: Service\n", "apiVersion: v1\nkind: Secret\n"
	for _, c := range []struct{ name, before, after, want string }{
		{"null is not absent", "a: null", "b: null", "removed a null null\nadded b null null"},
		{"type", "a: 1", `a: "1"`, `changed a 1 "1"`},
		{"insertion", "a: [p, q, r, s]", "a: [p, x, q, r, z, s]", "added a.1 null \"x\"\nadded a.4 null \"z\""},
		{"unkeyed order", "a: [p, q]", "a: [q, p]", "added a.0 null \"q\"\nremoved a.1 \"q\" null"},
		{"keyed order", "a: [{name: p}, {name: q}]", "a: [{name: q}, {name: p}]", `reordered a ["name=p","name=q"] ["name=q","name=p"]`},
		{"rename", "a: [{name: p, v: 1}]", "a: [{name: q, v: 1}]", `changed a.[name=q].name "p" "q"`},
		{
			"replacement",
			"a: [{name: p, v: 1}]",
			"a: [{name: q}]",
			"removed a.[name=p] {\"name\":\"p\",\"v\":1} null\nadded a.[name=q] null {\"name\":\"q\"}",
		},
		{"repeated names", "a: [{name: p, v: 1}, {name: p}]", "a: [{name: p, v: 2}, {name: p}]", "changed a.0.v 1 2"},
		{
			"two keys", service + "spec: {ports: [{port: 53}, {port: 53, protocol: UDP, name: a}]}",
			service + "spec: {ports: [{port: 53}, {port: 53, protocol: UDP, name: b}]}", `changed spec.ports.[port=53,protocol=UDP].name "a" "b"`,
		},
		{"Secret", secret + "data: {a: x}", secret + "data: {a: z}\nstringData: {b: z}", "changed data.a masked\nadded stringData.b masked"},
		{"misshapen Secret", secret + "data: [x]", secret + "data: {a: x}", "changed data masked"},
		{"nested Secret", "a: []", "a: [{kind: Secret, data: {k: x}}]", `added a.0 null {"data":{"k":"(hidden)"},"kind":"Secret"}`},
		{
			"last-applied", secret + "metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: x}}", secret + "metadata: {}",
			"removed metadata.annotations.[kubectl.kubernetes.io/last-applied-configuration] masked",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var before, after apiobject.Map
			if yaml.Unmarshal([]byte(c.before), &before) != nil || yaml.Unmarshal([]byte(c.after), &after) != nil {
				t.Fatal("the case is not YAML")
			}
			var lines []string
			for _, found := range Compare(new(apischema.Catalog).KindOf(after).Schema, new(Mask).Conceal(before), new(Mask).Conceal(after)) {
				values := fmt.Sprintf("%s %s", apiobject.JSON(found.Before), apiobject.JSON(found.After))
				if found.Masked && values == "null null" {
					values = "masked"
				}
				lines = append(lines, fmt.Sprintf("%s %s %s", found.Op, found.Path, values))
			}
			if diff := cmp.Diff(c.want, strings.Join(lines, "\n")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// anyValue draws from so few parts that two values often nearly agree.
func anyValue(t *rapid.T, depth int) any {
	switch shape := rapid.IntRange(0, min(depth, 2)).Draw(t, "shape"); shape {
	case 1:
		return anyMap(t, depth-1)
	case 2:
		list := []any{}
		for range rapid.IntRange(0, 3).Draw(t, "length") {
			list = append(list, anyValue(t, depth-1))
		}
		return list
	}
	return rapid.SampledFrom([]any{nil, "a", "b", "1", int64(1)}).Draw(t, "scalar")
}

func anyMap(t *rapid.T, depth int) apiobject.Map {
	m := apiobject.Map{}
	if name := rapid.SampledFrom([]string{"a", "b", "c", ""}).Draw(t, "name"); name != "" {
		m["name"] = name
	}
	if rapid.Bool().Draw(t, "has a value") {
		m["value"] = anyValue(t, depth)
	}
	return m
}

func TestNoChangeExactlyWhenEqual(t *testing.T) {
	yamltest.Check(t, 5000, func(t *rapid.T) {
		secret := func() apiobject.Map {
			items := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) any { return anyMap(t, 2) }), 0, 3).Draw(t, "items")
			return apiobject.Map{"kind": "Secret", "items": append([]any{}, items...), "data": anyValue(t, 1)}
		}
		before, after := secret(), secret()
		if kept := rapid.SampledFrom([]string{"items", "data"}).Draw(t, "kept"); before[kept] != nil {
			after[kept] = before[kept]
		}
		found := Compare(nil, new(Mask).Conceal(before), new(Mask).Conceal(after))
		if reflect.DeepEqual(before, after) != (len(found) == 0) {
			t.Fatalf("%v and %v gave %v", before, after, found)
		}
	})
}
