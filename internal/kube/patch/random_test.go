package patch_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/testing/peer"
)

var (
	seed   = flag.Uint64("seed", 1, "seed of the random patches")
	trials = flag.Int("trials", 50, "number of random patches of each type")
)

const deployment = `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app: web, a/b: c}
  finalizers: [a, b, c]
spec:
  replicas: 2
  unknown: {a: 1}
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%}}
  template:
    spec:
      tolerations: [{key: a}, {key: b}]
      volumes: [{name: a, emptyDir: {}}, {name: b, configMap: {name: b}}]
      containers:
      - name: a
        args: [a, b]
        env: [{name: a, value: "1"}, {name: b, value: "2"}, {name: c, value: "3"}]
        ports: [{containerPort: 1}, {containerPort: 2, protocol: UDP}]
        resources: {limits: {cpu: 0.5}}
      - {name: b, image: b}
`

func TestRandomPatchesAgainstKubectl(t *testing.T) {
	kubectl := peer.Require(t, "kubectl")
	var object apiobject.Map
	if err := yaml.Unmarshal([]byte(deployment), &object); err != nil {
		t.Fatal(err)
	}
	for i, patchType := range []kply.PatchType{kply.PatchStrategic, kply.PatchMerge, kply.PatchJSON} {
		t.Run(string(patchType), func(t *testing.T) {
			t.Parallel()
			g := generator{rand.New(rand.NewPCG(*seed, uint64(i))), patchType == kply.PatchStrategic}
			accepted := 0
			for range *trials {
				if (trial{patchType: patchType, object: deployment, patch: g.text(t, patchType, object)}).compareWithKubectl(t, kubectl) {
					accepted++
				}
			}
			t.Logf("%d of %d patches applied", accepted, *trials)
			if accepted < *trials/4 {
				t.Error("too few patches applied for the comparison to mean much")
			}
		})
	}
}

// A generator makes patches that mostly follow the shape of an object.
type generator struct {
	*rand.Rand
	directives bool
}

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g generator, from ...T) T { return from[g.IntN(len(from))] }

func (g generator) text(t *testing.T, patchType kply.PatchType, object apiobject.Map) string {
	var patch any = apiobject.Map{
		"metadata": g.mapPatch(apiobject.Map{
			"labels":     apiobject.Get(object, "metadata", "labels"),
			"finalizers": apiobject.Get(object, "metadata", "finalizers"),
		}),
		"spec": g.mapPatch(apiobject.MapAt(object, "spec")),
	}
	if patchType == kply.PatchJSON {
		patch = []any{g.operation(object), g.operation(object), g.operation(object)}[:1+g.IntN(3)]
	}
	if g.oneIn(2) {
		return string(apiobject.JSON(patch))
	}
	text, err := yaml.Marshal(patch)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func (g generator) value() any {
	return pick[any](g, "a", "d", "", "yes", "<é>", 1, 2.5, 1e21, true, nil, apiobject.Map{}, apiobject.Map{"a": nil, "b": 1}, []any{}, []any{"d"})
}

func (g generator) patchOf(value any) any {
	m, isMap := value.(apiobject.Map)
	list, isList := value.([]any)
	switch {
	case isMap && !g.oneIn(12):
		return g.mapPatch(m)
	case isList && !g.oneIn(12):
		return g.listPatch(list)
	}
	return g.value()
}

func (g generator) mapPatch(m apiobject.Map) apiobject.Map {
	patch := apiobject.Map{}
	for _, key := range apiobject.Keys(m) {
		// Most lists lie deep, under maps of one key.
		if len(m) == 1 || key == "template" || key == "containers" || key != "unknown" && g.oneIn(2) || g.oneIn(10) {
			patch[key] = g.patchOf(m[key])
		}
		if list := apiobject.ListAt(m, key); g.directives && list != nil && g.oneIn(5) {
			g.listDirective(patch, key, list)
		}
	}
	if g.oneIn(6) {
		patch["new"] = g.value()
	}
	switch {
	case g.directives && g.oneIn(25):
		patch["$patch"] = pick(g, "replace", "replace", "delete", "delete", "merge")
	case g.directives && g.oneIn(10):
		patch["$retainKeys"] = append(apiobject.Keys(patch), "name", "containerPort")
	}
	return patch
}

func identity(item any) any {
	for _, key := range []string{"name", "containerPort", "key"} {
		if value := apiobject.Get(item, key); value != nil {
			return apiobject.Map{key: value}
		}
	}
	return item
}

func (g generator) listPatch(list []any) []any {
	patch := []any{}
	for _, i := range g.Perm(len(list))[:1+g.IntN(len(list))] {
		item := identity(list[i])
		if id, isMap := item.(apiobject.Map); isMap {
			m := g.mapPatch(apiobject.MapAt(list[i]))
			for key, value := range id {
				m[key] = pick(g, value, value, value, value, "new")
				if g.oneIn(25) {
					delete(m, key)
				}
			}
			if g.directives && g.oneIn(6) {
				m["$patch"] = "delete"
			}
			item = m
		} else if g.oneIn(3) {
			item = "new"
		}
		patch = append(patch, item)
	}
	if g.directives && g.oneIn(12) {
		patch = append(patch, apiobject.Map{"$patch": "replace"})
	}
	return patch
}

func (g generator) listDirective(patch apiobject.Map, key string, list []any) {
	var order []any
	for _, i := range g.Perm(len(list)) {
		order = append(order, identity(list[i]))
	}
	if _, isText := list[0].(string); isText && g.oneIn(2) {
		// With a list beside it, kubectl's result would depend on the order of a Go map.
		delete(patch, key)
		patch["$deleteFromPrimitiveList/"+key] = order[:1]
		return
	}
	if g.oneIn(2) {
		delete(patch, key)
	}
	patch["$setElementOrder/"+key] = order
}

func (g generator) operation(object apiobject.Map) apiobject.Map {
	path, value := g.pointer(object)
	operation := apiobject.Map{"op": pick(g, "add", "add", "remove", "replace", "move", "copy", "test"), "path": path, "value": g.value()}
	operation["from"], _ = g.pointer(object)
	if operation["op"] == "test" && !g.oneIn(4) {
		operation["value"] = value
	}
	return operation
}

func (g generator) pointer(object apiobject.Map) (string, any) {
	pointer, value := "/spec", object["spec"]
	if g.oneIn(6) {
		pointer, value = "/metadata/labels", apiobject.Get(object, "metadata", "labels")
	}
	for !g.oneIn(8) {
		if m := apiobject.MapAt(value); len(m) > 0 {
			key := pick(g, apiobject.Keys(m)...)
			if m["template"] != nil && g.oneIn(2) {
				key = "template"
			}
			pointer, value = pointer+"/"+strings.ReplaceAll(key, "/", "~1"), m[key]
		} else if list := apiobject.ListAt(value); len(list) > 0 {
			i := g.IntN(len(list))
			pointer, value = fmt.Sprint(pointer, "/", i), list[i]
		}
	}
	if g.oneIn(5) {
		return pointer + pick(g, "/new", "/-", "/-1", "/0", "/9"), nil
	}
	return pointer, value
}
