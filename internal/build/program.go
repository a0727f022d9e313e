package build

import (
	"errors"
	"fmt"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
	"github.com/kply/kply/transformers"
)

// programTransformers runs those of Options.Transformers.
func (b *Builder) programTransformers(m *resmap.ResMap) error {
	if len(b.options.Transformers) == 0 {
		return nil
	}
	// Nothing stops a program from writing a node, so it gets none that the caches hold.
	trace := m.Trace
	m.Trace = false
	for slot, r := range m.All() {
		m.Set(slot, resource.Step{}, r.Unshared())
	}
	m.Trace = trace
	defer func() { m.Program = source.Pos{} }()
	for i, transform := range b.options.Transformers {
		m.Program = b.Files().AddUnquoted(fmt.Sprintf("Options.Transformers[%d]", i), 0).Pos(0, 0)
		if err := runProgram(transform, m); err != nil {
			return diag.Via(m.Program, err)
		}
	}
	return nil
}

func runProgram(transform transformers.Transformer, m *resmap.ResMap) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = diag.Errorf(source.Pos{}, "the transformer panicked: %w", parallel.Caught(value))
		}
	}()
	if transform == nil {
		return errors.New("the transformer is nil")
	}
	err = transform(m)
	if _, resolved := errors.AsType[*diag.Error](err); resolved {
		// Its positions are in other files than the build's.
		return diag.Errorf(source.Pos{}, "%w", err)
	}
	return err
}
