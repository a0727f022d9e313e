package build

import (
	"bytes"
	"context"

	"github.com/kply/kply/internal/kustomize/stringmap"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// validatedByLabel is the one thing that a validator may add.
const validatedByLabel = "validated-by"

// validate runs the validators: transformers that must leave the objects as they are.
func (j *job) validate(ctx context.Context) error {
	validators, err := j.loaded.validators.under(ctx, j.layer)
	if err != nil {
		return err
	}
	for _, validator := range validators {
		before := map[resource.ResId]*resource.Resource{}
		for _, r := range j.objects.All() {
			before[r.Id()] = r
		}
		if err := validator.run(ctx, j.objects); err != nil {
			return err
		}
		after := j.objects.Resources()
		for _, r := range after {
			if old := before[r.Id()]; old == nil || !unchanged(old, r) {
				return diag.Errorf(j.loaded.k.Validators[0].At, "a validator changed %s", r.Id()).Hint("list it under transformers")
			}
		}
		if len(after) != len(before) {
			return diag.Errorf(j.loaded.k.Validators[0].At, "a validator removed an object").Hint("list it under transformers")
		}
	}
	return nil
}

func unchanged(old, now *resource.Resource) bool {
	if old == now {
		return true
	}
	root := now.Annotated()
	metadata := node.Get(root, "metadata")
	if labels := node.Get(metadata, "labels"); node.Get(labels, validatedByLabel) != nil {
		root = node.With(root, "metadata", stringmap.Read(node.Without(labels, validatedByLabel)).Put(metadata, "labels"))
	}
	a, errA := emit.JSON(nil, old.Annotated())
	b, errB := emit.JSON(nil, root)
	return errA == nil && errB == nil && bytes.Equal(a, b)
}
