package cli

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/support/diag"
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
		Level            kply.Severity   `json:"level"`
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
			} `json:"region"`
		} `json:"physicalLocation"`
		Message sarifText `json:"message,omitzero"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

// newSARIF returns one log for all the diagnostics of a run.
func newSARIF(diagnostics []kply.Diagnostic) sarifLog {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: "kply", Version: version.Get().Kply, Rules: []sarifRule{}}
	for _, d := range diagnostics {
		result := sarifResult{RuleId: cmp.Or(string(d.Code), "error"), Level: d.Severity, Message: sarifMessage(d), Locations: []sarifLocation{locationInSARIF(d.Location)}}
		for i, related := range d.Related {
			at := locationInSARIF(related.Location)
			at.Id, at.Message = i+1, plainSARIF(related.Message)
			result.RelatedLocations = append(result.RelatedLocations, at)
		}
		run.Results = append(run.Results, result)
		if rules := &run.Tool.Driver.Rules; !slices.ContainsFunc(*rules, func(rule sarifRule) bool { return rule.Id == result.RuleId }) {
			rule := diag.RuleOf(d.Code)
			about := plainSARIF(cmp.Or(rule.Message, "cannot be built, or would be refused"))
			*rules = append(*rules, sarifRule{result.RuleId, about, about, cmp.Or(plainSARIF(rule.Hint), about)})
		}
	}
	return sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

func sarifMessage(d kply.Diagnostic) sarifText {
	text := d.Message
	if d.Hint != "" {
		text += "\n" + d.Hint
	}
	if d.Builds != nil {
		text += "\n" + "in " + firstOf(d.Builds, 10)
	}
	return plainSARIF(text)
}

// plainSARIF keeps brackets from being read as a link.
func plainSARIF(text string) sarifText {
	return sarifText{strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)}
}

// locationInSARIF gives what has no file or line the top of the repository, or its first line: code scanning wants both.
func locationInSARIF(at kply.Location) (location sarifLocation) {
	path := url.URL{Path: filepath.ToSlash(cmp.Or(fromRepositoryTop(at.File), "."))}
	location.Physical.Artifact.URI = path.String()
	location.Physical.Region.StartLine, location.Physical.Region.StartColumn = max(at.Line, 1), at.Column
	return location
}
