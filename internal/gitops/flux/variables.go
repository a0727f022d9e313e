package flux

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/matchcost"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

type postBuild struct {
	At                 source.Pos `key:"-"`
	Substitute         settings.Pairs
	SubstituteFrom     []variableSource
	SubstituteStrategy settings.Text
}

type variableSource struct {
	reference
	Optional bool
}

// variable is a value, and the line that gives it.
type variable struct {
	value string
	at    source.Pos
	// encrypted means that value is only a mask.
	encrypted bool
}

// variables is what one Kustomization substitutes. A nil one substitutes nothing.
type variables struct {
	*Controller
	run    *gitops.Run
	report *diag.Reporter
	at     source.Pos
	values map[string]variable
	// absent lists the sources that are not optional, and that the cluster lacks.
	absent []reference
	// unknown lists the variables in use that those may have.
	unknown []string
	// uses holds those in all objects, once they are substituted.
	uses []use
	// matching pays for patterns, such as that of ${NAME%%.*}.
	matching matchcost.Meter
	// version returns the cluster's release of Flux, or "" if nothing tells it. substitute sets it.
	version func() string
	// lacksOptional says that an optional source is not in git. The cluster may have it all the same.
	lacksOptional bool
	// buffer is what objects are printed into.
	buffer []byte
}

// isStrict reports whether the controller refuses a variable that is not set.
func (v *variables) isStrict() bool { return is29OrLater(v.version()) }

// variables gathers them from the sources in order, then from substitute, and last from the user.
func (c *Controller) variables(run *gitops.Run, spec *postBuild) (*variables, error) {
	if spec == nil {
		return nil, nil
	}
	v := &variables{Controller: c, run: run, report: run.Report, at: spec.At, values: map[string]variable{}}
	var errs []error
	lacksSecret := false
	for _, from := range spec.SubstituteFrom {
		from.Namespace = settings.Text{}
		ref := from.from(run.Id.Namespace, spec.At)
		switch object, err := ref.findData(run); {
		case err != nil:
			errs = append(errs, err)
		case object != nil:
			errs = append(errs, diag.Also(v.addData(object), ref.At, "it is named as a source of variables here"))
		default:
			lacksSecret = lacksSecret || ref.Kind.Value == secret.Kind
			v.lacksOptional = v.lacksOptional || from.Optional
			if !from.Optional {
				v.absent = append(v.absent, ref)
				run.DoesWithout(gitops.Requirement{
					Id: gitops.Id{Kind: ref.Kind.Value, Namespace: ref.Namespace.Value, Name: ref.Name.Value},
					At: ref.At,
				})
			}
		}
	}
	for _, pair := range spec.Substitute {
		errs = append(errs, v.set(pair.Key.Value, variable{value: pair.Value.Value, at: pair.Value.At}))
	}
	for _, name := range slices.Sorted(maps.Keys(c.options.Vars)) {
		at := c.varPlaces.Get(name, func() (source.Pos, bool) { return run.Files().AddUnquoted("--var "+name, 0).Pos(0, 0), true })
		// It may stand in for the value of a Secret that git lacks, or holds encrypted.
		if replaced, known := v.values[name]; replaced.at.IsSecret() || lacksSecret && !known {
			run.WritesSecret(at)
			at = at.Secret()
		}
		errs = append(errs, v.set(name, variable{value: c.options.Vars[name], at: at}))
	}
	if len(v.values) == 0 && v.absent == nil && (spec.SubstituteStrategy.Value != "Always" || !c.since29(run)) {
		return nil, errors.Join(errs...)
	}
	return v, errors.Join(errs...)
}

// names returns the Variables of the unit's Output.
func (v *variables) names() []string {
	if v == nil {
		return nil
	}
	return slices.AppendSeq(append([]string{}, v.unknown...), maps.Keys(v.values))
}

// substitutions returns those of the unit's Output.
func (v *variables) substitutions() (all []gitops.Substitution) {
	if v == nil {
		return nil
	}
	places := map[string][]source.Pos{}
	for _, u := range v.uses {
		places[u.name] = append(places[u.name], u.at)
	}
	for _, name := range slices.Sorted(maps.Keys(places)) {
		known := v.values[name]
		if known.encrypted {
			known.at = known.at.Secret()
		}
		all = append(all, gitops.Substitution{Name: name, Value: known.value, At: known.at, Uses: places[name]})
	}
	return all
}

func (v *variables) addData(object *resource.Resource) error {
	data, err := gitops.DataOf(object)
	errs := []error{err}
	for _, pair := range data {
		encrypted := object.Id().Kind == "Secret" && gitops.IsMasked(pair.Value.Value)
		if encrypted {
			pair.Value.Value = gitops.Mask
		}
		errs = append(errs, v.set(pair.Key.Value, variable{pair.Value.Value, pair.Value.At, encrypted}))
	}
	return errors.Join(errs...)
}

func (v *variables) set(name string, value variable) error {
	if !isVariableName(name) {
		return badName(value.at, name)
	}
	value.value = strings.ReplaceAll(value.value, "\n", "")
	if value.at.IsSecret() && !value.encrypted {
		v.report.Withhold(value.value)
	}
	v.values[name] = value
	return nil
}

func isVariableName(name string) bool {
	return name != "" && (name[0] < '0' || name[0] > '9') && strings.TrimLeftFunc(name, isNameCharacter) == ""
}

func isNameCharacter(r rune) bool {
	return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

func badName(at source.Pos, name string) error {
	return diag.Errorf(at, "%q cannot be the name of a variable", name).
		Hint("Flux takes letters, digits and _, even in a variable that nothing uses")
}
