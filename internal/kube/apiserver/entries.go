package apiserver

import (
	"cmp"
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

const managedFields = "managedFields"

// CheckManagedFields reports the entries of an object's managedFields that cannot
// be read. The field manager would silently forget every owner.
func CheckManagedFields(object apiobject.Object) error {
	path := yamlpath.Of("metadata", managedFields)
	corrupt := func(path yamlpath.Path, reason string) error {
		return diag.Errorf(object.At(path), "%s: %s is corrupt: %s", apiobject.Describe(object.Data), path, reason).
			Hint("fetch the object again with kubectl get -o yaml --show-managed-fields")
	}
	entries := apiobject.Get(object.Data, "metadata", managedFields)
	if _, isList := entries.([]any); entries != nil && !isList {
		return corrupt(path, "expected a list, found "+apiobject.DescribeValue(entries))
	}
	var errs []error
	for i, entry := range apiobject.ListAt(entries) {
		if key, expected := faultOfEntry(entry); expected != "" {
			errs = append(errs, corrupt(path.Item(i).Key(key...), "expected "+expected))
		}
	}
	return errors.Join(errs...)
}

func faultOfEntry(raw any) (key []string, expected string) {
	m, isMap := raw.(apiobject.Map)
	_, badTime := time.Parse(time.RFC3339, apiobject.Text(m, "time"))
	var entry metav1.ManagedFieldsEntry
	switch {
	case !isMap:
		return nil, "a map"
	case m["operation"] != "Apply" && m["operation"] != "Update":
		return []string{"operation"}, "Apply or Update"
	case apiobject.Text(m, "apiVersion") == "":
		return []string{"apiVersion"}, "an API version"
	case m["fieldsType"] != "FieldsV1":
		return []string{"fieldsType"}, "FieldsV1"
	case m["time"] != nil && badTime != nil:
		return []string{"time"}, "a time such as 2025-01-31T12:00:00Z"
	case runtime.DefaultUnstructuredConverter.FromUnstructured(m, &entry) != nil:
		return nil, "manager and subresource to be strings"
	case managedfields.ValidateManagedFields([]metav1.ManagedFieldsEntry{entry}) != nil:
		return []string{"fieldsV1"}, "nested maps with keys that start with f:, k: or v:"
	}
	return nil, ""
}

func entriesOf(data apiobject.Map) []apiobject.Map {
	return apiobject.MapsAt(data, "metadata", managedFields)
}

// owner is what tells the entries of managedFields apart.
type owner struct{ operation, manager, apiVersion, subresource string }

func ownerOf(entry apiobject.Map) owner {
	o := owner{
		operation:   apiobject.Text(entry, "operation"),
		manager:     apiobject.Text(entry, "manager"),
		subresource: apiobject.Text(entry, "subresource"),
	}
	if o.operation == "Update" {
		o.apiVersion = apiobject.Text(entry, "apiVersion")
	}
	return o
}

func (o owner) compare(other owner) int {
	return cmp.Or(cmp.Compare(o.manager, other.manager), cmp.Compare(o.apiVersion, other.apiVersion),
		cmp.Compare(o.subresource, other.subresource), cmp.Compare(o.operation, other.operation))
}

// sortEntries puts managedFields in the server's order.
func sortEntries(data apiobject.Map) {
	slices.SortFunc(apiobject.ListAt(data, "metadata", managedFields), func(a, b any) int {
		return cmp.Or(
			cmp.Compare(apiobject.Text(a, "operation"), apiobject.Text(b, "operation")),
			cmp.Compare(apiobject.Text(a, "time"), apiobject.Text(b, "time")),
			ownerOf(apiobject.MapAt(a)).compare(ownerOf(apiobject.MapAt(b))))
	})
}

// timeless returns a copy of data without the times of its managedFields.
func timeless(data apiobject.Map) apiobject.Map {
	data = apiobject.Clone(data)
	for _, entry := range entriesOf(data) {
		delete(entry, "time")
	}
	sortEntries(data)
	return data
}

// keepTimes gives each entry of data the time that it has in old, or none.
func keepTimes(data, old apiobject.Map) {
	previous := map[owner]apiobject.Map{}
	for _, entry := range entriesOf(old) {
		previous[ownerOf(entry)] = entry
	}
	for _, entry := range entriesOf(data) {
		apiobject.Carry(entry, previous[ownerOf(entry)], "time")
	}
	sortEntries(data)
}

// A stopwatch replaces the wall clock, which the field manager reads for itself,
// with a given time. It sets every time back before the write, so that the
// entries which the write touched can be told from the rest.
type stopwatch struct{ started time.Time }

// yearsBack is a whole cycle of leap years.
const yearsBack = 400

func startStopwatch(objects ...apiobject.Map) stopwatch {
	for _, data := range objects {
		shiftTimes(data, func(t time.Time) time.Time { return t.AddDate(-yearsBack, 0, 0) })
	}
	return stopwatch{time.Now().Truncate(time.Second)}
}

func (s stopwatch) stop(data apiobject.Map, now time.Time) {
	shiftTimes(data, func(t time.Time) time.Time {
		if t.Before(s.started) || t.After(time.Now()) {
			return t.AddDate(yearsBack, 0, 0)
		}
		return now
	})
	sortEntries(data)
}

func shiftTimes(data apiobject.Map, shift func(time.Time) time.Time) {
	for _, entry := range entriesOf(data) {
		if t, err := time.Parse(time.RFC3339, apiobject.Text(entry, "time")); err == nil {
			entry["time"] = shift(t.UTC()).UTC().Format(time.RFC3339)
		}
	}
}
