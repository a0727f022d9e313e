package validate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"
)

// A syntax returns what it expects of a text that does not follow it, or else "".
type syntax func(text string) string

func unless[Fault any](faults []Fault, expected string) string {
	if len(faults) == 0 {
		return ""
	}
	return expected
}

const ends = ", with a letter or digit at each end"

// isPlainWord is a fast path: such a text is a name, a label's key and its value alike.
func isPlainWord(text string) bool {
	isOther := func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '-' }
	return text != "" &&
		len(text) <= validation.DNS1123LabelMaxLength &&
		text[0] != '-' &&
		text[len(text)-1] != '-' &&
		!strings.ContainsFunc(text, isOther)
}

func isPlainDomain(text string) bool {
	for word := range strings.SplitSeq(text, ".") {
		if !isPlainWord(word) {
			return false
		}
	}
	return len(text) <= validation.DNS1123SubdomainMaxLength
}

func dnsSubdomain(text string) string {
	if isPlainDomain(text) {
		return ""
	}
	return unless(validation.IsDNS1123Subdomain(text), "at most 253 lower-case letters, digits, dashes and dots"+ends)
}

func dnsLabel(text string) string {
	if isPlainWord(text) {
		return ""
	}
	return unless(validation.IsDNS1123Label(text), "at most 63 lower-case letters, digits and dashes"+ends)
}

// serviceNameSyntax depends on a feature gate.
func (c *checker) serviceNameSyntax() syntax {
	if c.isOn(relaxedServiceNames) {
		return dnsLabel
	}
	return serviceName
}

func serviceName(text string) string {
	return unless(validation.IsDNS1035Label(text),
		"at most 63 lower-case letters, digits and dashes, starting with a letter and not ending with a dash")
}

func cronJobName(text string) string {
	if len(text) > 52 {
		return "at most 52 characters"
	}
	return dnsSubdomain(text)
}

func driverName(text string) string { return dnsSubdomain(strings.ToLower(text)) }

func pathSegment(text string) string {
	if text == "." || text == ".." || strings.ContainsAny(text, "/%") {
		return "a name without / or %, other than . and .."
	}
	return ""
}

func portName(text string) string {
	return unless(validation.IsValidPortName(text), "at most 15 lower-case letters, digits and single dashes"+ends)
}

func dataKey(text string) string {
	return unless(validation.IsConfigMapKey(text), "at most 253 letters, digits, dashes, underscores and dots")
}

func labelKey(text string) string {
	domain, name, _ := strings.Cut(text, "/")
	if isPlainWord(text) || isPlainDomain(domain) && isPlainWord(name) {
		return ""
	}
	return unless(validation.IsQualifiedName(text),
		"an optional DNS name and slash, then at most 63 letters, digits, dashes, underscores and dots"+ends)
}

func annotationKey(text string) string { return labelKey(strings.ToLower(text)) }

func labelValue(text string) string {
	if isPlainWord(text) {
		return ""
	}
	return unless(validation.IsValidLabelValue(text), "a label value: at most 63 letters, digits, dashes, underscores and dots"+ends)
}

// namePrefix is the rule for a name to which the server may append.
func namePrefix(text string) string {
	if len(text) > 1 && strings.HasSuffix(text, "-") {
		text = text[:len(text)-2] + "a"
	}
	return dnsSubdomain(text)
}

// searchDomain may have underscores and a final dot, or be just that dot.
func searchDomain(text string) string {
	if text == "." {
		return ""
	}
	return dnsSubdomain(strings.ReplaceAll(strings.TrimSuffix(text, "."), "_", "a"))
}

func hostName(text string) string {
	return dnsSubdomain(strings.TrimPrefix(text, "*."))
}

func ipAddress(text string) string {
	if netutils.ParseIPSloppy(text) == nil {
		return "an IP address"
	}
	return ""
}

// reachableAddress is for an address that other machines send to.
func reachableAddress(text string) string {
	if ip := netutils.ParseIPSloppy(text); ip.IsUnspecified() || ip.IsLoopback() || ip.IsLinkLocalUnicast() {
		return "an IP address that is not unspecified, loopback or link-local"
	}
	return ipAddress(text)
}

func cidr(text string) string {
	if _, _, err := netutils.ParseCIDRSloppy(text); err != nil {
		return "a range of addresses such as 10.0.0.0/8"
	}
	return ""
}

func absolutePath(text string) string {
	if !strings.HasPrefix(text, "/") {
		return "a path that starts with /"
	}
	return ""
}

func descendingPath(text string) string {
	if slices.Contains(strings.Split(text, "/"), "..") {
		return "a path without .."
	}
	return ""
}

func relativePath(text string) string {
	if strings.HasPrefix(text, "/") {
		return "a relative path"
	}
	return descendingPath(text)
}
