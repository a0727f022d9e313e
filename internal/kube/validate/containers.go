package validate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

func container(f *field) {
	f.require("name", "image")
	f.get("name").follows(dnsLabel)
	if image := f.get("image"); f.kind.Kind == "Pod" && strings.TrimSpace(image.text()) != image.text() {
		image.expected("no space at either end")
	}
	unique(f.get("ports").each("name"))
	unique(f.get("volumeMounts").each("mountPath"))
	for _, threshold := range []*field{f.get("livenessProbe", "successThreshold"), f.get("startupProbe", "successThreshold")} {
		if n, _ := threshold.integer(); n > 1 {
			threshold.expected("1")
		}
	}
	f.get("readinessProbe", "terminationGracePeriodSeconds").forbid("in a readiness probe")
	if privileged := f.get("securityContext", "privileged"); privileged.value != true && !privileged.inDoubt() {
		for _, propagation := range f.get("volumeMounts").each("mountPropagation") {
			if propagation.is("Bidirectional") {
				propagation.fail("Bidirectional needs a privileged container")
			}
		}
	}
	containerResources(f.get("resources"))
	resizes := f.get("resizePolicy")
	unique(resizes.each("resourceName"))
	for _, resize := range resizes.items() {
		resize.get("resourceName").oneOf("cpu", "memory")
		resize.get("restartPolicy").oneOf("NotRequired", "RestartContainer")
	}
}

func containerPort(f *field) {
	f.get("name").follows(portName)
	f.get("containerPort").portNumber()
	if host := f.get("hostPort"); host.isSet() {
		host.portNumber()
	}
}

func probe(f *field) {
	f.exactlyOne("exec", "httpGet", "tcpSocket", "grpc")
	handlers(f)
	f.get("grpc", "port").portNumber()
	f.notNegative("initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold")
	f.get("terminationGracePeriodSeconds").atLeast(1)
}

func lifecycleHandler(f *field) {
	f.exactlyOne("exec", "httpGet", "tcpSocket", "sleep")
	handlers(f)
	f.get("sleep").notNegative("seconds")
}

// handlers checks the actions that probes and hooks have in common.
func handlers(f *field) {
	if exec := f.get("exec"); exec.isSet() {
		exec.require("command")
	}
	f.get("httpGet", "port").port()
	f.get("tcpSocket", "port").port()
	for _, name := range f.get("httpGet", "httpHeaders").each("name") {
		name.follows(func(text string) string {
			return unless(validation.IsHTTPHeaderName(text), "letters, digits and dashes")
		})
	}
}

func envVar(f *field) {
	f.require("name")
	f.get("name").follows(envName)
	from := f.get("valueFrom")
	if !from.isSet() {
		return
	}
	f.atMostOne("value", "valueFrom")
	if len(from.keysBut()) != 1 { // A newer server has more sources.
		from.exactlyOne("configMapKeyRef", "secretKeyRef", "fieldRef", "resourceFieldRef")
	}
	for _, ref := range from.pick("configMapKeyRef", "secretKeyRef") {
		if ref.isSet() {
			ref.require("name", "key")
			ref.get("name").follows(dnsSubdomain)
			ref.get("key").follows(dataKey)
		}
	}
	podField(from.get("fieldRef"), "spec.nodeName", "spec.serviceAccountName", "status.hostIP", "status.hostIPs",
		"status.podIP", "status.podIPs")
}

func envName(text string) string {
	return unless(validation.IsRelaxedEnvVarName(text), "printable ASCII characters other than =")
}

// podField checks a reference to a field of the pod, which may be one of its names, a label, an annotation or one of more.
func podField(ref *field, more ...string) {
	if !ref.isSet() {
		return
	}
	ref.require("fieldPath")
	ref.get("apiVersion").oneOf("v1")
	path := ref.get("fieldPath")
	of, subscript, _ := strings.Cut(path.text(), "['")
	switch key, closed := strings.CutSuffix(subscript, "']"); {
	case closed && of == "metadata.labels":
		path.follows(func(string) string { return labelKey(key) })
	case closed && of == "metadata.annotations":
		path.follows(func(string) string { return annotationKey(key) })
	case !path.is("spec.host"): // The old name of spec.nodeName.
		path.oneOf(slices.Concat([]string{"metadata.name", "metadata.namespace", "metadata.uid"}, more,
			[]string{"metadata.labels['KEY']", "metadata.annotations['KEY']"})...)
	}
}

func resourceField(f *field) {
	f.require("resource")
	if resource := f.get("resource"); !strings.Contains(resource.text(), ".hugepages-") {
		resource.oneOf("limits.cpu", "limits.memory", "limits.ephemeral-storage", "requests.cpu", "requests.memory",
			"requests.ephemeral-storage")
	}
	units := []string{"1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"}
	if strings.HasSuffix(f.get("resource").text(), ".cpu") {
		units = []string{"1", "1m"}
	}
	divisor := f.get("divisor")
	if unit, ok := divisor.quantity(); ok && !unit.IsZero() && !slices.Contains(units, unit.String()) && !f.get("resource").inDoubt() {
		divisor.expected("one of " + strings.Join(units, ", "))
	}
}

func envFrom(f *field) {
	f.exactlyOne("configMapRef", "secretRef")
	f.get("prefix").follows(envName)
	for _, ref := range f.pick("configMapRef", "secretRef") {
		if ref.isSet() {
			ref.require("name")
			ref.get("name").follows(namePrefix)
		}
	}
}
