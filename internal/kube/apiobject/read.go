package apiobject

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlpath"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Documents returns the documents of a file of YAML or JSON as kubectl reads them, without the empty ones.
func Documents(f *source.File, rep *diag.Reporter) ([]*yaml.Node, error) {
	if roots, ok := yamlread.JSONStream(f, rep); ok {
		return roots, nil
	}
	return yamlread.TopDown(f, rep)
}

// Unwrap returns the data of documents, with each List replaced by its items. It
// asks of a document only that it is a map.
func Unwrap(documents []*yaml.Node) ([]Object, error) {
	var objects []Object
	var errs []error
	for _, root := range documents {
		value, err := Written(root)
		if err == nil {
			objects, err = appendItems(objects, value, root)
		}
		errs = append(errs, err)
	}
	return objects, errors.Join(errs...)
}

func appendItems(objects []Object, value any, n *yaml.Node) ([]Object, error) {
	data, ok := value.(Map)
	if !ok {
		return objects, diag.Errorf(source.Of(n), "expected an object, found %s", DescribeValue(value))
	}
	itemKind, isList := strings.CutSuffix(Text(data, "kind"), "List")
	if _, hasItems := data["items"]; !isList || !hasItems && itemKind != "" {
		return append(objects, Object{Data: data, Node: n}), nil
	}
	items, ok := data["items"].([]any)
	if !ok && data["items"] != nil {
		return objects, diag.Errorf(Object{Node: n}.At(yamlpath.Of("items")),
			"items: expected a list, found %s", DescribeValue(data["items"]))
	}
	itemNodes := node.Items(node.Get(n, "items"))
	var errs []error
	for i, item := range items {
		// The server's own lists, such as a PodList, name the kind once for all.
		if m := MapAt(item); m != nil && itemKind != "" && m["kind"] == nil && m["apiVersion"] == nil {
			m["apiVersion"], m["kind"] = data["apiVersion"], itemKind
		}
		itemNode := n
		if len(itemNodes) == len(items) { // Not so if the key is repeated.
			itemNode = itemNodes[i]
		}
		var err error
		objects, err = appendItems(objects, item, itemNode)
		errs = append(errs, err)
	}
	return objects, errors.Join(errs...)
}

// Check reports what keeps kubectl from taking o for an object at all.
func (o Object) Check() error {
	if o.Data["kind"] == nil || o.Data["kind"] == "" {
		return diag.Errorf(secret.PlaceOfKindless(o.Node), "object has no kind")
	}
	var errs []error
	expect := func(what string, keys ...string) {
		if value := Get(o.Data, keys...); value != nil && DescribeValue(value) != what {
			path := yamlpath.Of(keys...)
			errs = append(errs, diag.Errorf(o.At(path), "%s: expected %s, found %s", path, what, DescribeValue(value)))
		}
	}
	expect("a string", "apiVersion")
	expect("a string", "kind")
	expect("a map", "metadata")
	expect("a string", "metadata", "name")
	expect("a string", "metadata", "namespace")
	for _, section := range []string{"annotations", "labels"} {
		expect("a map", "metadata", section)
		for _, key := range Keys(MapAt(o.Data, "metadata", section)) {
			expect("a string", "metadata", section, key)
		}
	}
	if strings.Count(Text(o.Data, "apiVersion"), "/") > 1 {
		errs = append(errs, diag.Errorf(o.At(yamlpath.Of("apiVersion")), "apiVersion: expected VERSION or GROUP/VERSION"))
	}
	return errors.Join(errs...)
}
