package resmap

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/resource"
)

// Print returns each Resource as YAML, exactly as kustomize prints it.
func (m *ResMap) Print(ctx context.Context) (emit.Stream, error) {
	return m.print(ctx, func(r *resource.Resource, err error) error { return diag.At(source.Of(r.Outline()), err) })
}

// print has blame say which object an error is about.
func (m *ResMap) print(ctx context.Context, blame func(*resource.Resource, error) error) (emit.Stream, error) {
	resources := m.Resources()
	payer := m.Report.Budget()
	payer.Spend(source.Pos{}, int64(len(resources))*documentCost)
	if m.Err() != nil {
		return nil, m.Err()
	}
	documents := make(emit.Stream, len(resources))
	errs := make([]error, len(resources))
	reports := make([]diag.Reporter, len(resources))
	printers := sync.Pool{New: func() any { return new(emit.Printer) }}
	parallel.Each(len(resources), func(i int) {
		if _, exceeded := payer.Exceeded(); exceeded || ctx.Err() != nil {
			return
		}
		reports[i] = *m.Report.Fork()
		printer := printers.Get().(*emit.Printer)
		defer printers.Put(printer)
		documents[i], errs[i] = printer.Document(resources[i].Outline(), &reports[i])
		if errs[i] != nil {
			errs[i] = blame(resources[i], errs[i])
		}
	})
	// Which object came last is a matter of chance, so none gets the blame.
	if _, exceeded := payer.Exceeded(); exceeded {
		return nil, fmt.Errorf("the output is too large: %w", payer.Err())
	}
	for i := range reports {
		m.Report.Join(&reports[i])
	}
	return documents, errors.Join(ctx.Err(), errors.Join(errs...))
}
