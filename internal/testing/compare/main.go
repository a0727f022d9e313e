// Command compare builds folders with kustomize and with kply, checks that the
// bytes are the same, and prints the CPU time of each.
//
//	go run ./internal/testing/compare [-recursive] [-runs N] [-kply PATH] DIR... [-- BUILD FLAGS]
//
// It exits with 1 if any folder differs. kustomize fetches remote bases as it always does.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/kply/kply/internal/input/discover"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) error {
	var c comparison
	if i := slices.Index(args, "--"); i >= 0 {
		args, c.buildFlags = args[:i], args[i+1:]
	}
	flags := flag.NewFlagSet("compare", flag.ExitOnError)
	flags.StringVar(&c.kustomize, "kustomize", "kustomize", "the kustomize `program`")
	flags.StringVar(&c.kply, "kply", "kply", "the kply `program`")
	flags.IntVar(&c.runs, "runs", 1, "how often to run each, in turn; the median time is shown")
	recursive := flags.Bool("recursive", false, "compare every kustomization under each DIR")
	_ = flags.Parse(args) // It exits on an error.

	dirs := flags.Args()
	if *recursive {
		dirs = nil
		for _, root := range flags.Args() {
			found, err := discover.Kustomizations(root)
			if err != nil {
				return err
			}
			dirs = append(dirs, found...)
		}
	}
	if len(dirs) == 0 {
		return errors.New("no folder to compare")
	}
	return c.report(dirs, out)
}

type comparison struct {
	kustomize, kply string
	buildFlags      []string
	runs            int
}

func (c comparison) report(dirs []string, out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "FOLDER\tRESULT\tKUSTOMIZE\tKPLY\tRATIO")
	row := func(name, result string, theirs, ours time.Duration) {
		const precision = 100 * time.Microsecond
		fmt.Fprintf(table, "%s\t%s\t%v\t%v\t%.1fx\n", name, result, theirs.Round(precision), ours.Round(precision), theirs.Seconds()/ours.Seconds())
	}
	var theirTotal, ourTotal time.Duration
	differing := 0
	for _, dir := range dirs {
		theirs, ours, err := c.measure(dir)
		if err != nil {
			return err
		}
		result, agree := verdict(theirs, ours)
		if !agree {
			differing++
		}
		row(dir, result, theirs.cpu, ours.cpu)
		theirTotal, ourTotal = theirTotal+theirs.cpu, ourTotal+ours.cpu
	}
	row("total", fmt.Sprintf("%d of %d agree", len(dirs)-differing, len(dirs)), theirTotal, ourTotal)
	if err := table.Flush(); err != nil || differing == 0 {
		return err
	}
	return fmt.Errorf("%d of %d folders differ", differing, len(dirs))
}

type outcome struct {
	output []byte
	failed bool
	cpu    time.Duration
}

func verdict(theirs, ours outcome) (text string, agree bool) {
	switch {
	case theirs.failed && ours.failed:
		return "both fail", true
	case theirs.failed:
		return "ONLY KUSTOMIZE FAILS", false
	case ours.failed:
		return "ONLY KPLY FAILS", false
	case !bytes.Equal(theirs.output, ours.output):
		return "DIFFERENT", false
	}
	return "same", true
}

// measure runs the two in turn, so that both meet the same load.
func (c comparison) measure(dir string) (theirs, ours outcome, err error) {
	var outcomes [2][]outcome
	for range max(c.runs, 1) {
		for side, program := range []string{c.kustomize, c.kply} {
			cmd := exec.Command(program, slices.Concat([]string{"build"}, c.buildFlags, []string{"--", dir})...)
			output, err := cmd.Output()
			if cmd.ProcessState == nil {
				return theirs, ours, err
			}
			outcomes[side] = append(outcomes[side], outcome{output, err != nil, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()})
		}
	}
	return median(outcomes[0]), median(outcomes[1]), nil
}

func median(outcomes []outcome) outcome {
	slices.SortFunc(outcomes, func(a, b outcome) int { return int(a.cpu - b.cpu) })
	return outcomes[len(outcomes)/2]
}
