package resmap

import (
	"bytes"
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

// MaxOutput was how many bytes of YAML one ResMap may come to.
//
// Deprecated: only the memory of a build is limited.
const MaxOutput = 256 << 20

// Documents returns each Resource as YAML, exactly as kustomize prints it.
func (m *ResMap) Documents(ctx context.Context) ([][]byte, error) {
	return m.documents(ctx, func(r *resource.Resource, err error) error { return diag.At(source.Of(r.Node()), err) })
}

// documents has blame say which object an error is about.
func (m *ResMap) documents(ctx context.Context, blame func(*resource.Resource, error) error) ([][]byte, error) {
	resources, payer := m.Resources(), m.Report.Budget()
	if payer.Spend(source.Pos{}, int64(len(resources))*documentCost); m.Err() != nil {
		return nil, m.Err()
	}
	documents := make([][]byte, len(resources))
	errs := make([]error, len(resources))
	reports := make([]diag.Reporter, len(resources))
	scratch := sync.Pool{New: func() any { return new([]byte) }}
	parallel.Each(len(resources), func(i int) {
		if _, exceeded := payer.Exceeded(); exceeded || ctx.Err() != nil {
			return
		}
		reports[i] = *m.Report.Fork()
		buffer := scratch.Get().(*[]byte)
		defer scratch.Put(buffer)
		root := resources[i].Node()
		if *buffer, errs[i] = emit.Append((*buffer)[:0], root, &reports[i]); errs[i] != nil {
			errs[i] = blame(resources[i], errs[i])
		}
		if payer.Spend(source.Pos{}, int64(len(*buffer))) {
			documents[i] = bytes.Clone(*buffer)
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
