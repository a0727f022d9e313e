package report

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/support/version"
)

// The parts of SARIF 2.1.0 that GitHub's code scanning reads.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		Id               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
		FullDescription  sarifText `json:"fullDescription"`
		Help             sarifText `json:"help"`
	}
	sarifResult struct {
		RuleId           string          `json:"ruleId"`
		Level            diag.Severity   `json:"level"`
		Message          sarifText       `json:"message"`
		Locations        []sarifLocation `json:"locations"`
		RelatedLocations []sarifLocation `json:"relatedLocations,omitempty"`
	}
	sarifLocation struct {
		Id       int `json:"id,omitempty"`
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine   int `json:"startLine"`
				StartColumn int `json:"startColumn,omitempty"`
				EndColumn   int `json:"endColumn,omitempty"`
			} `json:"region"`
		} `json:"physicalLocation"`
		Message sarifText `json:"message,omitzero"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

// newSARIF returns one log for all the diagnostics of a run.
func newSARIF(diagnostics []diag.Diagnostic) sarifLog {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: "kply", Version: version.Get().Kply, Rules: []sarifRule{}}
	fromTop := repositoryNamer()
	isDescribed := map[diag.Code]bool{}
	for _, d := range diagnostics {
		run.Results = append(run.Results, newSARIFResult(d, fromTop))
		if !isDescribed[d.Code] {
			isDescribed[d.Code] = true
			run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, newSARIFRule(d.Code))
		}
	}
	return sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

func ruleName(code diag.Code) string { return cmp.Or(string(code), "error") }

func newSARIFRule(code diag.Code) sarifRule {
	rule := diag.RuleOf(code)
	about := plainSARIF(cmp.Or(rule.Message, "cannot be built, or would be refused"))
	return sarifRule{Id: ruleName(code), ShortDescription: about, FullDescription: about, Help: cmp.Or(plainSARIF(rule.Hint), about)}
}

func newSARIFResult(d diag.Diagnostic, fromTop func(string) string) sarifResult {
	at := locationInSARIF(d.Location, fromTop)
	at.Physical.Region.EndColumn = d.EndColumn
	result := sarifResult{RuleId: ruleName(d.Code), Level: d.Severity, Message: sarifMessage(d), Locations: []sarifLocation{at}}
	for i, related := range d.Related {
		also := locationInSARIF(related.Location, fromTop)
		also.Id = i + 1
		also.Message = plainSARIF(related.Message)
		result.RelatedLocations = append(result.RelatedLocations, also)
	}
	return result
}

func sarifMessage(d diag.Diagnostic) sarifText {
	text := d.Message
	if d.Hint != "" {
		text += "\n" + d.Hint
	}
	if d.Builds != nil {
		text += "\n" + "in " + FirstOf(d.Builds, mostNames)
	}
	return plainSARIF(text)
}

// plainSARIF keeps brackets from being read as a link.
func plainSARIF(text string) sarifText {
	return sarifText{strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)}
}

// locationInSARIF gives what has no file or line the top of the repository, or its first line: code scanning wants both.
func locationInSARIF(at source.Location, fromTop func(string) string) (location sarifLocation) {
	path := url.URL{Path: filepath.ToSlash(cmp.Or(fromTop(at.File), "."))}
	location.Physical.Artifact.URI = path.String()
	location.Physical.Region.StartLine = max(at.Line, 1)
	location.Physical.Region.StartColumn = at.Column
	return location
}
