package report

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/diskpath"
)

// writeWorkflowCommand writes d as GitHub Actions reads annotations.
func writeWorkflowCommand(w *strings.Builder, d diag.Diagnostic) {
	message := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	var properties []string
	if d.File != "" {
		properties = append(properties, "file="+property.Replace(OneLine(d.File)))
	}
	if d.Line > 0 {
		properties = append(properties, "line="+strconv.Itoa(d.Line))
	}
	if d.Column > 0 {
		properties = append(properties, "col="+strconv.Itoa(d.Column))
	}
	if d.EndColumn > d.Column {
		// An annotation names its last column, as it does its last line.
		properties = append(properties, "endColumn="+strconv.Itoa(d.EndColumn-1))
	}
	if d.Code != "" {
		properties = append(properties, "title="+string(d.Code))
	}
	level := string(d.Severity)
	if d.Severity == diag.SeverityNote {
		level = "notice"
	}
	lines := []string{onLines(d.Message, "\n")}
	for _, line := range details(d) {
		lines = append(lines, OneLine(line))
	}
	fmt.Fprintf(w, "::%s::%s\n", strings.TrimSpace(level+" "+strings.Join(properties, ",")), message.Replace(strings.Join(lines, "\n")))
}

// repositoryNamer returns a function that names a file as GitHub needs it to place
// an annotation: relative to the top of the repository, wherever kply runs. Any
// other name, such as a URL, stays as it is.
func repositoryNamer() func(name string) string {
	files, err := snapshot.Disk(snapshot.Options{})
	return func(name string) string {
		if err != nil || name == "" || strings.Contains(name, "://") || strings.HasPrefix(name, "<") {
			return name
		}
		path := files.Abs(name)
		// A job may run above its checkout, and without git the checkout is no repository.
		for _, top := range []string{files.Top(files.Home()), files.Top(path), os.Getenv("GITHUB_WORKSPACE")} {
			if below, inside := diskpath.NameIn(top, path); inside {
				return below
			}
		}
		return name
	}
}
