package validate

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kply/kply/internal/kube/apischema"
)

// Gates holds the feature gates that a cluster sets, by name. Most have no bearing on validation.
type Gates map[string]bool

// A gateSet has a bit for each feature gate under which the server accepts more.
type gateSet uint8

const (
	scaleToZero gateSet = 1 << iota
	relaxedServiceNames
	comparingTolerations
	userNamespacesOnHostNetwork
	recreatedStatefulSets
)

var featureGates = [...]struct {
	bit  gateSet
	name string
	// onSince is the first release that has it on by default, or 0 for none.
	onSince apischema.Release
}{
	{scaleToZero, "HPAScaleToZero", 37},
	{relaxedServiceNames, "RelaxedServiceNameValidation", 36},
	{comparingTolerations, "TaintTolerationComparisonOperators", 0},
	{userNamespacesOnHostNetwork, "UserNamespacesHostNetworkSupport", 0},
	{recreatedStatefulSets, "StatefulSetRecreateStrategy", 0},
}

// ParseGates reads them as the API server's flag has them, as in A=true,B=false.
func ParseGates(text string) (Gates, error) {
	gates := Gates{}
	for pair := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		name, value, _ := strings.Cut(pair, "=")
		name = strings.TrimSpace(name)
		isOn, err := strconv.ParseBool(strings.TrimSpace(value))
		if err != nil || name == "" {
			return nil, fmt.Errorf("expected NAME=true or NAME=false, found %q", pair)
		}
		if err := CheckGate(name); err != nil {
			return nil, err
		}
		gates[name] = isOn
	}
	return gates, nil
}

// CheckGate refuses a name that is all but that of a gate which bears on validation.
func CheckGate(name string) error {
	for _, gate := range featureGates {
		if name != gate.name && isTypo(name, gate.name) {
			return fmt.Errorf("there is no feature gate %s: did you mean %s?", name, gate.name)
		}
	}
	return nil
}

// under returns those that are on in a release.
func (g Gates) under(release apischema.Release) (on gateSet) {
	for _, gate := range featureGates {
		isOn, isNamed := g[gate.name]
		if !isNamed {
			isOn = g["AllAlpha"] || gate.onSince != 0 && release >= gate.onSince
		}
		if isOn {
			on |= gate.bit
		}
	}
	return on
}

func (c *checker) isOn(gate gateSet) bool { return c.gates&gate != 0 }

// gateHint says how to let pass what only a gate allows.
func gateHint(bit gateSet) string {
	for _, gate := range featureGates {
		if gate.bit == bit {
			return fmt.Sprintf("if the cluster has the feature gate %s, name it with --feature-gates or in kply.yaml", gate.name)
		}
	}
	return ""
}

// needsGate reports a value that is allowed only under a gate.
func (f *field) needsGate(gate gateSet) {
	if !f.isOn(gate) {
		f.fail("this value needs a feature gate").Hint(gateHint(gate))
	}
}
