package plan

import (
	"encoding/base64"
	"maps"
	"reflect"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/kube/lastapplied"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// changes compares two states of an object. The last-applied annotation and
// managedFields follow every change, so they are listed only if nothing else is.
func changes(kind *apischema.Kind, mask fielddiff.Mask, before, after apiobject.Map) []fielddiff.Change {
	var all []fielddiff.Change
	for _, found := range fielddiff.Compare(kind.Schema, mask.Conceal(forComparing(before)), mask.Conceal(forComparing(after))) {
		all = append(all, found.Change)
	}
	if len(all) > 0 {
		return all
	}
	was, is := lastapplied.Text(before), lastapplied.Text(after)
	if was != is {
		all = append(all, fielddiff.Change{Op: opOf(was != "", is != ""), Path: lastapplied.Path().String(), Masked: true})
	}
	return append(all, ownerChanges(before, after)...)
}

// forComparing returns an object without its bookkeeping.
func forComparing(data apiobject.Map) apiobject.Map {
	data = lastapplied.With(data, "")
	delete(apiobject.MapAt(data, "metadata"), "managedFields")
	delete(apiobject.MapAt(data, "metadata", "annotations"), lastapplied.Annotation)
	return data
}

// storedSecrets returns the values of the live Secrets, both as they are stored and
// decoded.
func storedSecrets(live []apiobject.Object) fielddiff.Stored {
	var values []string
	for _, object := range live {
		if object.Data["kind"] != secret.Kind {
			continue
		}
		for _, value := range apiobject.MapAt(object.Data, "data") {
			if decoded, err := base64.StdEncoding.DecodeString(apiobject.Text(value)); err == nil {
				values = append(values, string(decoded), apiobject.Text(value))
			}
		}
		for _, value := range apiobject.MapAt(object.Data, "stringData") {
			values = append(values, apiobject.Text(value))
		}
	}
	return fielddiff.StoredOf(values)
}

func opOf(wasThere, isThere bool) fielddiff.Op {
	switch {
	case !wasThere:
		return fielddiff.Added
	case !isThere:
		return fielddiff.Removed
	}
	return fielddiff.Changed
}

// ownerChanges lists the managers whose fields differ.
func ownerChanges(before, after apiobject.Map) []fielddiff.Change {
	fieldsByManager := func(data apiobject.Map) apiobject.Map {
		fields := apiobject.Map{}
		for _, entry := range apiobject.MapsAt(data, "metadata", "managedFields") {
			entry = maps.Clone(entry)
			delete(entry, "time")
			manager := apiobject.Text(entry, "manager")
			fields[manager] = append(apiobject.ListAt(fields, manager), entry)
		}
		return fields
	}
	was, is := fieldsByManager(before), fieldsByManager(after)
	var all []fielddiff.Change
	for i, manager := range apiobject.Keys(was, is) {
		if !reflect.DeepEqual(was[manager], is[manager]) {
			path := yamlpath.Of("metadata", "managedFields").Item(i, yamlpath.Field{Key: "manager", Value: manager})
			all = append(all, fielddiff.Change{Op: opOf(was[manager] != nil, is[manager] != nil), Path: path.String()})
		}
	}
	return all
}
