package argocd

import (
	"slices"
	"strings"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/diag"
)

// optionPlace is where sync options are written.
type optionPlace int

const (
	onApplication optionPlace = 1 << iota
	onObject
	onEither = onApplication | onObject
)

// knownOption is a sync option. Its first value only spells out the default.
type knownOption struct {
	name   string
	values string
	place  optionPlace
}

func knownOptions() []knownOption {
	return []knownOption{
		{"ApplyOutOfSyncOnly", "false true", onApplication},
		{"ClientSideApplyMigration", "true false", onApplication},
		{"CreateNamespace", "false true", onApplication},
		{"FailOnSharedResource", "false true", onApplication},
		{"PrunePropagationPolicy", "foreground background orphan", onApplication},
		{"RespectIgnoreDifferences", "false true", onApplication},
		{"Delete", "true false confirm", onEither},
		{"Prune", "true false confirm", onEither},
		{"PruneLast", "false true", onEither},
		{"Replace", "false true", onEither},
		{"ServerSideApply", "false true", onEither},
		{"SkipDryRunOnMissingResource", "false true", onEither},
		{"Validate", "true false", onEither},
		{"Force", "false true", onObject},
	}
}

func checkOptions(a *gitops.Audit, options syncOptions, place optionPlace) {
	for _, option := range options {
		if option.text == "" || option.at.IsSecret() || strings.Contains(option.text, "${") {
			continue
		}
		if hint, isIgnored := whyIgnored(option.text, place); isIgnored {
			a.Warn(diag.IgnoredSetting, option.at, "Argo CD ignores the sync option %q here", option.text).Hint(hint)
		}
	}
}

func whyIgnored(text string, place optionPlace) (hint string, isIgnored bool) {
	if strings.Contains(text, ",") {
		return "write each option as an item of its own", true
	}
	name, value, _ := strings.Cut(text, "=")
	var names []string
	for _, known := range knownOptions() {
		names = append(names, known.name)
		if known.name != name {
			continue
		}
		switch values := strings.Fields(known.values); {
		case !slices.Contains(values, value):
			return "expected " + name + "=" + strings.Join(values, " or "), true
		case known.place&place != 0 || value == values[0]:
			return "", false
		case place == onApplication:
			return "it works only in the annotation " + optionsKey + " of an object", true
		}
		return "it works only under spec.syncPolicy.syncOptions of the Application", true
	}
	if meant := diag.Nearest(strings.TrimSpace(name), names); meant != "" {
		return "did you mean " + meant + "?", true
	}
	return "there is no option of that name", true
}
