package helm

import (
	"context"

	"github.com/kply/kply/internal/helm/values"
)

// experiment is a probe for one output. It serves all fields of that.
type experiment struct {
	output *output
	name   string
}

type experimentResult struct {
	differences differences
	hasFailed   bool
	work        float64
}

// try is run, unless an experiment of that name has been made.
func (s *search) try(ctx context.Context, name string, replaced map[*values.Value]any) (experimentResult, error) {
	result, err := s.experiments.Get(ctx, experiment{s.output, name}, func() (experimentResult, error) { return s.run(ctx, replaced) })
	// One that was known counts too, so that an answer does not depend on earlier questions.
	s.left.spend(&outcome{work: result.work})
	if s.paid[experiment{s.output, name}] {
		s.repeated += result.work
	} else if s.paid != nil {
		s.paid[experiment{s.output, name}] = true
	}
	return result, err
}

// run runs the template of the field with some values replaced.
func (s *search) run(ctx context.Context, replaced map[*values.Value]any) (experimentResult, error) {
	isAlone, err := s.isIndependent.Get(ctx, s.output, func() (bool, error) {
		if s.outputs[0] == s.output {
			return true, nil
		}
		probed, err := s.probe(ctx, change{upTo: s.output, isAlone: true})
		other := probed.byName[s.output.name]
		return other != nil && other.err == nil && other.text == s.output.text, err
	})
	if err != nil {
		return experimentResult{}, err
	}
	probed, err := s.probe(ctx, change{replaced: replaced, upTo: s.output, isAlone: isAlone})
	found, ok := s.compare(s.output, probed)
	work := probed.work + workPerValue*float64(len(s.inForce())) + workPerByte*float64(len(s.output.text))
	return experimentResult{found, !ok, work}, err
}
