package resmap

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resource"
)

// Of returns a ResMap of Resources, for use without a build. No two may have one id.
func Of(resources ...*resource.Resource) (*ResMap, error) {
	if i := slices.Index(resources, nil); i >= 0 {
		return nil, fmt.Errorf("resource %d is nil", i)
	}
	m := New(Context{})
	if err := m.Append(resource.Step{}, resources...); err != nil {
		return nil, err
	}
	return m, nil
}

// YAML returns the objects as a stream, in their order and each as a build prints it.
func (m *ResMap) YAML(ctx context.Context) ([]byte, error) {
	finished := m.Fork(m.Report)
	errs := []error{finished.CheckUnique()}
	for slot, r := range finished.All() {
		printed, err := r.Finished(m.Report)
		err = errors.Join(r.Check(), err)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.Id(), err)
		}
		finished.slots[slot] = printed
	}
	documents, err := finished.print(ctx, func(r *resource.Resource, err error) error { return fmt.Errorf("%s: %w", r.Id(), err) })
	err = errors.Join(append(errs, err)...)
	if err != nil {
		return nil, err
	}
	return documents.Bytes(), nil
}

// Warnings returns, as values of type kply.Diagnostic without a place, what
// transformers and YAML have warned of: a patch or an image that matches nothing,
// say. A build returns them in its Result.
func (m *ResMap) Warnings() []diag.Diagnostic {
	warnings, _ := m.Report.Conclude(new(source.Set), diag.Policy{}, nil) // Nothing has failed.
	return warnings
}
