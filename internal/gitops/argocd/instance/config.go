package instance

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/matchcost"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resource"
)

// Config holds the settings of argocd-cm that bear on objects.
type Config struct {
	// At is nowhere if there is no argocd-cm.
	At source.Pos

	data                   settings.Pairs
	exclusions, inclusions []kindFilter
}

// kindFilter is an entry of resource.exclusions or resource.inclusions. An empty list matches anything.
type kindFilter struct {
	At              source.Pos `key:"-"`
	APIGroups       []string   `key:"apiGroups"`
	Kinds, Clusters []string
}

func readConfig(object *resource.Resource, run *gitops.Run) (c Config, err error) {
	if object == nil {
		return c, nil
	}
	c.At = source.Of(object.Node())
	c.data, err = gitops.Decode[settings.Pairs](node.Get(object.Node(), "data"), run.Report)
	if err != nil {
		return c, err
	}
	var exclusionsErr, inclusionsErr error
	c.exclusions, exclusionsErr = readFilters(c.Setting("resource.exclusions"), run)
	c.inclusions, inclusionsErr = readFilters(c.Setting("resource.inclusions"), run)
	return c, errors.Join(exclusionsErr, inclusionsErr)
}

func readFilters(text settings.Text, run *gitops.Run) ([]kindFilter, error) {
	if text.Value == "" {
		return nil, nil
	}
	root, err := yamlread.InlineSettings(text.Node(), run.Files().File(text.At), run.Report)
	if err != nil {
		return nil, err
	}
	return gitops.Decode[[]kindFilter](root, run.Report)
}

// Setting returns the value of a key of argocd-cm.
func (c Config) Setting(key string) settings.Text {
	value, _ := c.data.Get(key)
	return value
}

// Enables reports whether a tool is on: kustomize, helm or jsonnet.
func (c Config) Enables(tool string) bool {
	value := c.Setting(tool + ".enable").Value
	return value == "" || value == "true"
}

// BuildOptions returns the flags with which Argo CD runs kustomize, or a version of it that argocd-cm names.
func (c Config) BuildOptions(version settings.Text) (o gitops.BuildOptions, err error) {
	text := c.Setting("kustomize.buildOptions")
	if v := version.Value; v != "" {
		if c.Setting("kustomize.path."+v).Value+c.Setting("kustomize.version."+v).Value == "" {
			return o, gitops.Lackf(version.At, "no argocd-cm has kustomize.path.%s", v).Hint("give the cluster's argocd-cm with --given")
		}
		text = c.Setting("kustomize.buildOptions." + v)
	}
	flags := pflag.NewFlagSet("kustomize build", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&o.Helm, "enable-helm", false, "")
	flags.BoolVar(&o.Plugins, "enable-alpha-plugins", false, "")
	restrictor := flags.String("load-restrictor", "", "")
	order := flags.String("reorder", "", "")
	// These tell only how programs are run, which here the user decides.
	for _, name := range []string{"enable-exec", "helm-debug", "network", "as-current-user", "stack-trace"} {
		flags.Bool(name, false, "")
	}
	for _, name := range []string{"helm-command", "helm-kube-version", "helm-api-versions", "network-name", "mount"} {
		flags.String(name, "", "")
	}
	flags.StringP("env", "e", "", "")
	if err := flags.Parse(strings.Fields(text.Value)); err != nil || flags.NArg() > 0 {
		return o, gitops.Lackf(text.At, "kply cannot follow kustomize.buildOptions: %v", cmp.Or(err, errors.New("a word is no flag"))).
			Hint("if Argo CD's kustomize takes these options, give an argocd-cm without them with --given")
	}
	o.Unrestricted = *restrictor == "LoadRestrictionsNone" || *restrictor == "none"
	o.KeepOrder = *order == "none"
	return o, nil
}

// Excludes reports whether Argo CD leaves a kind alone in the cluster at server, and which entry says so.
func (c Config) Excludes(group, kind, server string, meter *matchcost.Meter) (at source.Pos, excluded bool, err error) {
	switch {
	case group == "events.k8s.io", group == "metrics.k8s.io",
		group == "" && kind == "Event", group == "coordination.k8s.io" && kind == "Lease":
		return at, true, nil
	}
	matchesAny := func(f kindFilter, patterns []string, text string) bool {
		return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
			matches, failure := match(pattern, text, meter)
			if err == nil && errors.Is(failure, matchcost.ErrTooCostly) {
				err = diag.At(f.At, failure)
			}
			return matches // A bad pattern matches nothing.
		})
	}
	inCluster := func(f kindFilter) bool { return matchesAny(f, f.Clusters, server) }
	matches := func(f kindFilter) bool {
		hasKind := len(f.Kinds) == 0 || slices.Contains(f.Kinds, kind) || slices.Contains(f.Kinds, "*")
		return hasKind && matchesAny(f, f.APIGroups, group) && inCluster(f)
	}
	if i := slices.IndexFunc(c.exclusions, matches); i >= 0 {
		return c.exclusions[i].At, true, err
	}
	if i := slices.IndexFunc(c.inclusions, inCluster); i >= 0 && !slices.ContainsFunc(c.inclusions, matches) {
		return c.inclusions[i].At, true, err
	}
	return at, false, err
}

func match(pattern, text string, meter *matchcost.Meter) (bool, error) {
	compiled, err := matchcost.CompileGobwas(pattern, meter)
	if err != nil {
		return false, err
	}
	return compiled.Match(text)
}
