// Command compare runs kply and its peers in turn, checks that they agree, and
// prints the CPU time and the peak memory of each.
//
//	go run ./internal/testing/compare [-recursive] [-runs N] [-kply PATH] DIR... [-- BUILD FLAGS]
//	go run ./internal/testing/compare -figures DIR [-runs N] [-kply PATH] [WORKLOAD...]
//
// The first form builds folders. kustomize fetches remote bases as it always does.
// The second fetches public repositories into DIR, and measures the figures of
// docs/contributing/performance.md. It exits with 1 if anything differs.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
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

func run(args []string, out io.Writer) (err error) {
	var buildFlags []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, buildFlags = args[:i], args[i+1:]
	}
	var p programs
	flags := flag.NewFlagSet("compare", flag.ExitOnError)
	flags.StringVar(&p.kustomize, "kustomize", "kustomize", "the kustomize `program`")
	flags.StringVar(&p.flux, "flux", "flux", "the flux `program`")
	flags.StringVar(&p.kply, "kply", "kply", "the kply `program`")
	runs := flags.Int("runs", 1, "how often to run each, in turn; the median is shown")
	recursive := flags.Bool("recursive", false, "compare every kustomization under each DIR")
	figures := flags.String("figures", "", "measure the published figures, with the repositories in this `folder`")
	_ = flags.Parse(args) // It exits on an error.

	var rows []row
	if *figures != "" {
		rows, err = figureRows(p, *figures, flags.Args())
	} else {
		rows, err = folderRows(p, flags.Args(), *recursive, buildFlags)
	}
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		return errors.New("nothing to compare")
	}
	return report(rows, *runs, out)
}

// A row is a task to run in a folder, which is empty for the working one.
type row struct {
	name, dir string
	task
}

func folderRows(p programs, given []string, recursive bool, buildFlags []string) (rows []row, err error) {
	for _, root := range given {
		dirs := []string{root}
		if recursive {
			dirs, err = discover.Kustomizations(root)
			if err != nil {
				return nil, err
			}
		}
		for _, dir := range dirs {
			rows = append(rows, row{name: dir, task: p.build(slices.Concat(buildFlags, []string{"--", dir})...)})
		}
	}
	return rows, nil
}

// figureRows prepares the workloads of some names, or with none, all.
func figureRows(p programs, under string, names []string) (rows []row, err error) {
	for _, w := range workloads() {
		if len(names) > 0 && !slices.Contains(names, w.name) {
			continue
		}
		r := row{name: w.name, dir: filepath.Join(under, w.name)}
		err = w.checkOut(context.Background(), r.dir)
		if err == nil {
			r.task, err = w.prepare(p, r.dir)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", w.name, err)
		}
		rows = append(rows, r)
	}
	if len(rows) < len(names) {
		return nil, fmt.Errorf("not all of %q are workloads", names)
	}
	return rows, nil
}

func report(rows []row, runs int, out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tRESULT\tPEER\tKPLY\tRATIO\tPEAK MB")
	write := func(name, result string, theirs, ours outcome) {
		const precision = 100 * time.Microsecond
		fmt.Fprintf(table, "%s\t%s\t%v\t%v\t%.1fx\t%d, %d\n", name, result, theirs.cpu.Round(precision), ours.cpu.Round(precision),
			theirs.cpu.Seconds()/ours.cpu.Seconds(), theirs.megabytes, ours.megabytes)
	}
	var theirTotal, ourTotal outcome
	differing := 0
	for _, r := range rows {
		theirs, ours, err := inTurn(r.theirs, r.ours, r.dir, runs, r.reset)
		if err != nil {
			return err
		}
		result, agree := r.verdict(theirs, ours)
		if !agree {
			differing++
		}
		write(r.name, result, theirs, ours)
		theirTotal.add(theirs)
		ourTotal.add(ours)
	}
	write("total", fmt.Sprintf("%d of %d agree", len(rows)-differing, len(rows)), theirTotal, ourTotal)
	if err := table.Flush(); err != nil || differing == 0 {
		return err
	}
	return fmt.Errorf("%d of %d differ", differing, len(rows))
}

// reset removes what the last run of a workload wrote.
func (r row) reset() error {
	if r.dir == "" {
		return nil
	}
	return os.RemoveAll(filepath.Join(r.dir, outputTree))
}

func (r row) verdict(theirs, ours outcome) (text string, agree bool) {
	theyFail := theirs.status != 0
	weFail := ours.status != r.status
	switch {
	case theyFail && weFail:
		return "both fail", r.dir == "" // A user's folder may be broken, but no workload.
	case theyFail:
		return "ONLY THE PEER FAILS", false
	case weFail:
		return "ONLY KPLY FAILS", false
	case r.printsOther:
		return "both succeed", true
	case theirs.output != ours.output:
		return "DIFFERENT", false
	}
	return "same", true
}
