package jsonpatch

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/node"
)

func (d *document) run(op Operation) error {
	name, err := op.text("op")
	if err != nil {
		return err
	}
	var step func(op Operation, path pointer) error
	action := name.Value
	switch name.Value {
	case "add":
		step = d.add
	case "remove":
		step = d.remove
	case "replace":
		step = d.replace
	case "move":
		step, action = d.move, "move to"
	case "copy":
		step, action = d.copy, "copy to"
	case "test":
		step = d.test
	default:
		return diag.Errorf(source.Of(name), "unknown op %q: expected add, remove, replace, move, copy or test", name.Value).
			Hint(diag.DidYouMean(name.Value, []string{"add", "remove", "replace", "move", "copy", "test"}))
	}
	path, err := op.text("path")
	if err != nil {
		return err
	}
	if err := step(op, pointer{path}); err != nil {
		return fmt.Errorf("%s %q fails: %w", action, path.Value, err)
	}
	return nil
}

// text returns a field that has to be a string.
func (op Operation) text(field string) (*yaml.Node, error) {
	n := node.Get(op.fields, field)
	switch {
	case n == nil:
		return nil, diag.Errorf(source.Of(op.fields), "operation has no %s", field).Hint(op.misspelled(field))
	case n.Tag != node.TagString:
		return nil, diag.Errorf(source.Of(n), "expected a string for %s, found %s", field, node.Describe(n))
	}
	return n, nil
}

// misspelled returns a hint if another field looks like the missing one.
func (op Operation) misspelled(field string) string {
	if written := diag.Nearest(field, node.Keys(op.fields)); written != "" {
		return fmt.Sprintf("is %q meant to be %q?", written, field)
	}
	return ""
}

// valueOf returns what an operation writes, which is null if it has no value.
func (d *document) valueOf(op Operation) *yaml.Node {
	switch n := node.Get(op.fields, "value"); {
	case n == nil:
		return op.null(plainNull)
	case node.IsNull(n):
		return node.Scalar(source.Of(n), node.TagNull, givenNull)
	default:
		d.unfinished.addCollections(n)
		return n
	}
}

func (op Operation) null(kind string) *yaml.Node {
	return node.Scalar(source.Of(op.fields), node.TagNull, kind)
}

func (d *document) add(op Operation, path pointer) error {
	at, err := d.locate(path)
	if err != nil {
		return err
	}
	return at.insert(d.valueOf(op))
}

func (d *document) remove(_ Operation, path pointer) error {
	at, err := d.locate(path)
	if err != nil {
		return err
	}
	_, err = at.take()
	return err
}

func (d *document) replace(op Operation, path pointer) error {
	value := d.valueOf(op)
	if path.isRoot() {
		if node.IsScalar(value) {
			return diag.Errorf(source.Of(value), "expected a map as the whole object, found %s", node.Describe(value))
		}
		d.root = value
		return nil
	}
	at, err := d.locate(path)
	if err != nil {
		return err
	}
	return at.set(value)
}

func (d *document) move(op Operation, path pointer) error {
	from, err := d.locateFrom(op)
	if err != nil {
		return err
	}
	d.moved = true
	value, err := from.take()
	if err != nil {
		return err
	}
	to, err := d.locate(path)
	if err != nil {
		return err
	}
	return to.insert(value)
}

func (d *document) copy(op Operation, path pointer) error {
	from, err := d.locateFrom(op)
	if err != nil {
		return err
	}
	value, err := from.get()
	switch {
	case err != nil:
		return err
	case value == nil:
		value = op.null(plainNull)
	}
	d.moved = true
	if err := growth.Pay(value, 1, source.Of(op.fields), d.rep); err != nil {
		return err
	}
	if node.IsNull(value) && !isPlainNull(value) {
		value = op.null(copiedNull)
	} else {
		value = d.snapshot(value)
	}
	to, err := d.locate(path)
	if err != nil {
		return err
	}
	return to.insert(value)
}

func (d *document) test(op Operation, path pointer) error {
	found := d.root
	if !path.isRoot() {
		at, err := d.locate(path)
		if err != nil {
			return err
		}
		found, err = at.get()
		if err != nil {
			return err
		}
	}
	return check(found, node.Get(op.fields, "value"))
}

func (d *document) locateFrom(op Operation) (slot, error) {
	from, err := op.text("from")
	if err != nil {
		return slot{}, err
	}
	return d.locate(pointer{from})
}
