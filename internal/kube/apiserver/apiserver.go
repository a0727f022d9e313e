// Package apiserver predicts what the Kubernetes API server stores for a write.
//
// Merging and ownership are apimachinery's own field manager. What surrounds it
// in a real server, the Go types with their defaults and the rules of each kind,
// is modelled here from the schemas. No function changes its arguments.
package apiserver

import (
	"reflect"
	"time"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
)

// Client writes objects of one kind under one name.
type Client struct {
	Kind *apischema.Kind
	// Manager is the name under which managedFields record its writes.
	Manager string
	// Now is the time of its writes.
	Now time.Time
}

// Update returns what is stored when next replaces live, or is created if live
// is nil. Errors point into next.Node.
func (c Client) Update(live apiobject.Map, next apiobject.Object) (apiobject.Map, error) {
	live = c.decodeLive(live)
	next.Data = received(c.Kind, next.Data)
	written, err := c.fieldManager("", c.Kind.Status).update(c.orBlank(live), next)
	if err != nil {
		return nil, err
	}
	return c.store(live, Decode(c.Kind, written)), nil
}

// Apply returns what is stored by a server-side apply of config over live, which
// may be nil. Errors, of which one wraps ErrConflict, point into config.Node.
func (c Client) Apply(live apiobject.Map, config apiobject.Object, force bool) (apiobject.Map, error) {
	live = c.decodeLive(live)
	merged, err := c.fieldManager("", c.Kind.Status).apply(c.orBlank(live), config, force)
	if err != nil {
		return nil, err
	}
	return c.store(live, Decode(c.Kind, merged)), nil
}

// Record returns after with the change from before in its managedFields, as an
// Update. It gives no defaults, and tracks even an object that no manager has yet.
func (c Client) Record(before apiobject.Map, after apiobject.Object, subresource string) (apiobject.Map, error) {
	before = apiobject.Clone(before)
	delete(apiobject.MapAt(before, "metadata"), "uid") // With one, the field manager skips such an object.
	recorded, err := c.fieldManager(subresource, false).update(before, after)
	if subresource == "scale" {
		keepTimes(recorded, before) // The server loses the time on the way back from the Scale.
	}
	return recorded, err
}

func (c Client) decodeLive(live apiobject.Map) apiobject.Map {
	if live == nil {
		return nil
	}
	return Decode(c.Kind, live)
}

func (c Client) orBlank(live apiobject.Map) apiobject.Map {
	if live == nil {
		return blank(c.Kind)
	}
	return live
}

// store restores in next what clients cannot write. If nothing but the times of
// managedFields would change, the server writes nothing.
func (c Client) store(live, next apiobject.Map) apiobject.Map {
	for _, key := range []string{"creationTimestamp", "deletionTimestamp", "generation", "resourceVersion", "uid"} {
		apiobject.Carry(next, live, "metadata", key)
	}
	if c.Kind.Status {
		apiobject.Carry(next, live, "status")
	}
	if live == nil {
		return next
	}
	switch c.Kind.Schema.Name {
	case "core.v1.Namespace":
		apiobject.Carry(next, live, "spec", "finalizers")
	case "core.v1.Service":
		keepAllocations(apiobject.MapAt(live, "spec"), apiobject.MapAt(next, "spec"))
	}
	if reflect.DeepEqual(timeless(live), timeless(next)) {
		return live
	}
	return next
}

// keepAllocations gives a Service back the addresses and ports that it was
// allotted, and takes away those that its new type has no use for.
func keepAllocations(live, next apiobject.Map) {
	if live == nil || next == nil {
		return
	}
	drop := func(from, old apiobject.Map, key string) {
		if reflect.DeepEqual(from[key], old[key]) {
			delete(from, key)
		}
	}
	settle := func(needed bool, m, old apiobject.Map, keys ...string) {
		for _, key := range keys {
			if !needed {
				drop(m, old, key)
			} else if old[key] != nil {
				offer(m, old[key], key)
			}
		}
	}
	settle(next["type"] != "ExternalName", next, live, "clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "internalTrafficPolicy")
	settle(reachedFromOutside(next), next, live, "externalTrafficPolicy")
	settle(next["type"] == "LoadBalancer", next, live, "allocateLoadBalancerNodePorts")
	settle(next["type"] == "LoadBalancer" && next["externalTrafficPolicy"] == "Local", next, live, "healthCheckNodePort")
	for _, port := range apiobject.MapsAt(next, "ports") {
		for _, old := range apiobject.MapsAt(live, "ports") {
			if apiobject.Text(old, "name") == apiobject.Text(port, "name") {
				settle(hasNodePorts(next), port, old, "nodePort")
			}
		}
	}
}
