package main

import (
	"cmp"
	"crypto/sha256"
	"os/exec"
	"slices"
	"time"
)

// A script is command lines that run one after another. Their times add up.
type script [][]string

// outcome is how one run of a script went.
type outcome struct {
	// output is a checksum, since a child's peak memory starts from that of its parent.
	output [sha256.Size]byte
	// status is the highest exit status.
	status int
	cpu    time.Duration
	// megabytes is the peak memory, or 0 if the system does not tell.
	megabytes int64
}

func (o *outcome) add(next outcome) {
	o.status = max(o.status, next.status)
	o.cpu += next.cpu
	o.megabytes = max(o.megabytes, next.megabytes)
}

func (s script) run(dir string) (o outcome, err error) {
	output := sha256.New()
	for _, line := range s {
		cmd := exec.Command(line[0], line[1:]...)
		cmd.Dir, cmd.Stdout = dir, output
		err := cmd.Run()
		if cmd.ProcessState == nil || !cmd.ProcessState.Exited() {
			return o, err
		}
		state := cmd.ProcessState
		o.add(outcome{status: state.ExitCode(), cpu: state.UserTime() + state.SystemTime(), megabytes: peakMegabytes(state)})
	}
	output.Sum(o.output[:0])
	return o, nil
}

// inTurn runs two scripts alternately, so that both meet the same load, and returns the median run of each.
// reset is called before every run.
func inTurn(theirs, ours script, dir string, runs int, reset func() error) (their, our outcome, err error) {
	var outcomes [2][]outcome
	for range max(runs, 1) {
		for side, s := range []script{theirs, ours} {
			if err := reset(); err != nil {
				return their, our, err
			}
			o, err := s.run(dir)
			if err != nil {
				return their, our, err
			}
			outcomes[side] = append(outcomes[side], o)
		}
	}
	return median(outcomes[0]), median(outcomes[1]), nil
}

func median(outcomes []outcome) outcome {
	slices.SortFunc(outcomes, func(a, b outcome) int { return cmp.Compare(a.cpu, b.cpu) })
	return outcomes[len(outcomes)/2]
}
