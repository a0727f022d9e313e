package celrule

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"strings"
	"time"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"github.com/Masterminds/semver/v3"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"
)

// A namedFormat returns what is wrong with a text.
type namedFormat func(text string) []string

func namedFormats() map[string]namedFormat {
	name := func(check apivalidation.ValidateNameFunc, isPrefix bool) namedFormat {
		return func(text string) []string { return check(text, isPrefix) }
	}
	return map[string]namedFormat{
		"dns1123Label": name(apivalidation.NameIsDNSLabel, false), "dns1123LabelPrefix": name(apivalidation.NameIsDNSLabel, true),
		"dns1123Subdomain":       name(apivalidation.NameIsDNSSubdomain, false),
		"dns1123SubdomainPrefix": name(apivalidation.NameIsDNSSubdomain, true),
		"dns1035Label":           name(apivalidation.NameIsDNS1035Label, false),
		"dns1035LabelPrefix":     name(apivalidation.NameIsDNS1035Label, true),
		"qualifiedName":          validation.IsQualifiedName,
		"labelValue":             validation.IsValidLabelValue,

		"uri":      parsedBy(url.ParseRequestURI),
		"byte":     parsedBy(base64.StdEncoding.DecodeString),
		"date":     parsedBy(func(text string) (time.Time, error) { return time.Parse(time.DateOnly, text) }),
		"datetime": parsedBy(ParseTime),
	}
}

func parsedBy[T any](parse func(string) (T, error)) namedFormat {
	return func(text string) []string {
		if _, err := parse(text); err != nil {
			return []string{"the text does not have the format"}
		}
		return nil
	}
}

// formatFunctions leaves a rule unevaluated if it asks for a format that only the server may know.
func formatFunctions() map[string]function {
	formats := namedFormats()
	functions := map[string]function{
		"format.named": func(a ...ref.Val) any {
			format, isKnown := formats[text(a[0])]
			if !isKnown {
				panic(ErrUnsupported)
			}
			return types.OptionalOf(parsed{format})
		},
		"validate": func(a ...ref.Val) any {
			faults := a[0].Value().(namedFormat)(text(a[1]))
			if len(faults) == 0 {
				return types.OptionalNone
			}
			return types.OptionalOf(types.NewStringList(types.DefaultTypeAdapter, faults))
		},
	}
	for name, format := range formats {
		functions["format."+name] = func(...ref.Val) any { return parsed{format} }
	}
	return functions
}

func semverFunctions() map[string]function {
	parse := func(a []ref.Val) (*semver.Version, error) {
		written := text(a[0])
		if len(a) > 1 && a[1] == types.True {
			written = normalized(written)
		}
		return semver.StrictNewVersion(written)
	}
	return map[string]function{
		"isSemver": func(a ...ref.Val) any {
			_, err := parse(a)
			return err == nil
		},
		"semver": func(a ...ref.Val) any {
			version, err := parse(a)
			if err != nil {
				return types.NewErrFromString("the text does not convert")
			}
			return parsed{version}
		},
		"major": method(func(v *semver.Version) int64 { return int64(v.Major()) }),
		"minor": method(func(v *semver.Version) int64 { return int64(v.Minor()) }),
		"patch": method(func(v *semver.Version) int64 { return int64(v.Patch()) }),
	}
}

// normalized makes a strict version of one that has a v, leading zeros, or fewer than three numbers.
func normalized(version string) string {
	numbers := strings.TrimPrefix(version, "v")
	suffix := ""
	if i := strings.IndexAny(numbers, "-+"); i >= 0 {
		numbers, suffix = numbers[:i], numbers[i:]
	}
	parts := strings.Split(numbers, ".")
	for i, part := range parts {
		if trimmed := strings.TrimLeft(part, "0"); trimmed != part {
			parts[i] = cmp.Or(trimmed, "0")
		}
	}
	// With a suffix, a version that lacks a number stays invalid.
	for len(parts) < 3 && suffix == "" {
		parts = append(parts, "0")
	}
	return strings.Join(parts, ".") + suffix
}
