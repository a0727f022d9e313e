package needs

import (
	"strings"
	"sync"

	"github.com/kply/kply/internal/check/field"
)

// lazyKinds holds kinds by names, once they are asked for.
type lazyKinds struct {
	once  sync.Once
	kinds map[string]string
}

// isNameKey reports whether a key says that it names something, whatever that is.
func isNameKey(f field.Field) bool {
	key := strings.TrimSuffix(f.Key, "s")
	if f.Key == "name" {
		key = strings.TrimSuffix(f.Parent, "s")
	}
	return strings.HasSuffix(key, "Name") || strings.HasSuffix(key, "Ref")
}

// unusedGenerated returns the kinds of the generated objects that nothing in a unit names, by their former names.
// Nobody can know such a name in advance, so a field that still has the former one is meant for it.
func (u *unit) unusedGenerated() map[string]string {
	u.unused.once.Do(func() { u.unused.kinds = findUnusedGenerated(u.objects) })
	return u.unused.kinds
}

func findUnusedGenerated(objects []*Object) map[string]string {
	unused := map[string]*Object{}
	for _, o := range objects {
		if o.Object.Behavior() != "" && len(o.formerNames) > 0 {
			unused[o.Name] = o
		}
	}
	if len(unused) == 0 {
		return nil
	}
	for _, o := range objects {
		for f := range field.Of(o.Object) {
			if unused[f.Value.Value] != o {
				delete(unused, f.Value.Value)
			}
		}
	}

	kinds := map[string]string{}
	for _, o := range objects {
		if unused[o.Name] == o {
			for _, name := range o.formerNames {
				kinds[name] = o.Kind
			}
		}
	}
	// A name that another object has, or had, may mean that one.
	for _, o := range objects {
		if unused[o.Name] != o {
			delete(kinds, o.Name)
			for _, name := range o.formerNames {
				delete(kinds, name)
			}
		}
	}
	return kinds
}
