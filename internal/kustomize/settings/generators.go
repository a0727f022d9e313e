package settings

import "github.com/kply/kply/internal/support/source"

// Generator describes a ConfigMap, or the part that a Secret has in common with one.
type Generator struct {
	At              source.Pos `key:"-"`
	Name, Namespace Text
	Behavior        Text
	Literals        []Text
	Files           []Text
	Envs            []Text
	// Env is the older spelling of Envs. Only a kustomization honours it.
	Env     Text
	Options *GeneratorOptions
}

// SecretGenerator describes a Secret.
type SecretGenerator struct {
	Generator
	Type Text
}

// GeneratorOptions are the options of one generator, or the defaults of a kustomization.
type GeneratorOptions struct {
	At                    source.Pos `key:"-"`
	Labels, Annotations   Pairs
	DisableNameSuffixHash bool
	Immutable             bool
}

func (g *Generator) modernize() {
	if g.Env.Value != "" {
		g.Envs = append(g.Envs, g.Env)
		g.Env = Text{}
	}
}

// Over returns o on top of defaults. Either may be nil. A flag that defaults
// sets cannot be unset.
func (o *GeneratorOptions) Over(defaults *GeneratorOptions) *GeneratorOptions {
	switch {
	case defaults == nil:
		return o
	case o == nil:
		return defaults
	}
	return &GeneratorOptions{
		At:                    o.At,
		Labels:                o.Labels.Over(defaults.Labels),
		Annotations:           o.Annotations.Over(defaults.Annotations),
		DisableNameSuffixHash: o.DisableNameSuffixHash || defaults.DisableNameSuffixHash,
		Immutable:             o.Immutable || defaults.Immutable,
	}
}

// IAMPolicy is the configuration of IAMPolicyGenerator.
type IAMPolicy struct {
	At                source.Pos `key:"-"`
	Cloud             Text
	KubernetesService struct{ Name, Namespace Text }
	ServiceAccount    struct {
		Name      Text
		ProjectID Text `key:"projectId"`
	}
}
