package randomtree

import (
	"fmt"
	"slices"
	"strings"
)

// scalar returns a value in one of the spellings that YAML libraries disagree on.
func (g *generator) scalar() string {
	return g.pick("one", "two", "x:y:z", `"3"`, "'4'", "5", "1000000", "1.0", "0755", "true", `"true"`, "yes", `"on"`, `""`,
		"2024-01-02", "$(VALUE)", "a $(VALUE) $$b", "null", "é ü", "9007199254740993", "12:30")
}

func (g *generator) text() string {
	return g.pick("one", "two", `"3"`, `"true"`, `"yes"`, "$(VALUE)", "a.b", `"1e3"`)
}

func (g *generator) key() string {
	if g.aboutLabels {
		return g.pick("app", "app", "tier")
	}
	return g.pick("app", "tier", "app.kubernetes.io/name", "team")
}

// comment sometimes ends a line with one, which kustomize cannot write after a key that is left empty.
func (g *generator) comment() string { return g.maybe(25, " # a note") }

// pairs returns a flow map with one or two different keys.
func (g *generator) pairs(value func() string) string {
	first, second := g.key(), g.key()
	text := first + ": " + value()
	if second != first {
		text += ", " + second + ": " + value()
	}
	return "{" + text + "}"
}

func (g *generator) metadata(o object) string {
	text := "metadata:\n  name: " + g.pick(o.name, o.name, `"`+o.name+`"`) + "\n"
	if o.namespace != "" {
		text += "  namespace: " + o.namespace + "\n"
	}
	text += g.maybe(40, "  labels: "+g.pick(g.pairs(g.text), g.pairs(g.text), "{}", "", g.comment()+"\n    "+g.key()+": "+g.text())+"\n")
	return text + g.maybe(35, "  annotations: "+g.pick(g.pairs(g.scalar), g.pairs(g.scalar), "{}", "null", g.comment(),
		"{config.kubernetes.io/local-config: "+g.pick(`"true"`, `"false"`)+"}", "\n    note: >\n      long\n        text\n      here")+"\n")
}

func (g *generator) manifest(namespace string) (object, string) {
	const rbac = "rbac.authorization.k8s.io/v1"
	kinds := []struct {
		apiVersion, kind string
		body             func() string
	}{
		{"apps/v1", "Deployment", g.workload}, {"apps/v1", "Deployment", g.workload}, {"apps/v1", "StatefulSet", g.workload},
		{"example.com/v1", "Widget", g.workload},
		{"batch/v1", "CronJob", func() string { return "spec:\n  jobTemplate:\n    " + indent(g.workload(), 4) + "\n" }},
		{"v1", "Pod", func() string { return "spec:\n  " + indent(g.podSpec(), 2) + "\n" }},
		{"v1", "Service", g.service}, {"v1", "ConfigMap", g.configMap}, {"v1", "ConfigMap", g.configMap},
		{"v1", "Secret", func() string { return "type: example.com/token\nstringData: " + g.pairs(g.text) + "\n" }},
		{"v1", "ServiceAccount", func() string { return g.maybe(40, "imagePullSecrets:\n- name: "+g.name()+"\n") }},
		{"v1", "PersistentVolumeClaim", func() string { return "" }},
		{rbac, "Role", g.role}, {rbac, "ClusterRole", g.role}, {rbac, "RoleBinding", g.binding}, {rbac, "ClusterRoleBinding", g.binding},
		{"networking.k8s.io/v1", "Ingress", g.ingress}, {"networking.k8s.io/v1", "NetworkPolicy", g.policy},
		{"autoscaling/v2", "HorizontalPodAutoscaler", func() string {
			return "spec:\n  scaleTargetRef: {kind: Deployment, name: " + g.name() + "}\n"
		}},
		{"admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", g.webhooks},
	}
	k := kinds[g.IntN(len(kinds))]
	if policy := g.recently(8, "ValidatingAdmissionPolicy"); policy != "" {
		k.apiVersion = "admissionregistration.k8s.io/" + g.pick("v1", "v1", "v1beta1")
		k.kind = policy + g.maybe(40, "Binding")
		k.body = func() string { return "spec: {policyName: " + g.name() + "}\n" }
	}
	for g.aboutLabels && !slices.Contains(selectingKinds, k.kind) {
		k = kinds[g.IntN(len(kinds))]
	}
	o := object{k.apiVersion, k.kind, g.name(), namespace}
	if (strings.HasPrefix(k.kind, "Cluster") || strings.HasSuffix(k.kind, "Configuration")) && g.chance(85) {
		o.namespace = ""
	}
	return o, fmt.Sprintf("apiVersion: %s\nkind: %s\n%s%s", o.apiVersion, o.kind, g.metadata(o), k.body())
}

func (g *generator) workload() string {
	return "spec:\n" + g.maybe(60, "  replicas: "+g.pick("1", "2", `"3"`, "")+"\n") +
		g.maybe(50, "  selector:\n    matchLabels: "+g.pairs(g.text)+"\n") +
		g.maybe(20, "  serviceName: "+g.name()+"\n  volumeClaimTemplates: "+g.pick("", "[{metadata: {name: data}}]")+g.comment()+"\n") +
		"  template:\n" + g.maybe(50, "    metadata:\n      labels: "+g.pairs(g.text)+"\n") +
		"    spec:\n      " + indent(g.podSpec(), 6) + "\n"
}

func (g *generator) podSpec() string {
	text := "containers:\n- " + indent(g.container("app"), 2) + "\n" + g.maybe(30, "- "+indent(g.container("app-proxy"), 2)+"\n")
	text += g.maybe(25, "initContainers:"+g.pick("", "\n- "+indent(g.container("init"), 2))+"\n")
	text += g.maybe(25, g.spread()) + g.maybe(15, g.affinity())
	text += g.maybe(50, "serviceAccountName: "+g.name()+"\n")
	return text + g.maybe(50, "volumes:"+g.comment()+
		g.recently(50, "\n- name: tools\n  image: {reference: nginx}")+"\n- name: a\n  configMap: {name: "+g.name()+"}\n- name: b\n  "+
		g.pick("secret: {secretName: "+g.name()+"}", "persistentVolumeClaim:\n    claimName: '"+g.name()+"'", "emptyDir:", "emptyDir: {}")+"\n")
}

func (g *generator) image() string {
	if pinned := g.recently(25, "nginx"); pinned != "" {
		return pinned + g.maybe(50, ":1.7") + "@" + g.pick("sha512:abc", "multi+base58:Qm", "sha_:abc", "sha512:a/b")
	}
	return g.pick("nginx", "nginx:1.7", `"nginx:1.8"`, "host.example:5000/team/app:v1", "team/app@sha256:abc",
		"team/app:v2@sha256:def", "nginx-extra:1")
}

func (g *generator) container(name string) string {
	return "name: " + name + g.maybe(8, " # beside the app") + "\nimage: " + g.image() + "\n" +
		"env:\n- name: MODE\n  value: " + g.scalar() + "\n" +
		g.maybe(50, "- name: MODE_FILE\n  valueFrom:\n    "+g.pick("configMapKeyRef", "secretKeyRef")+": {name: "+g.name()+", key: k}\n") +
		g.maybe(40, "envFrom:\n- "+g.pick("configMapRef", "secretRef")+":\n    name: "+g.name()+"\n") +
		g.maybe(40, "args: ["+g.text()+", --flag=$(VALUE)]\n") + g.maybe(40, "ports:\n"+g.port("containerPort"))
}

func (g *generator) port(key string) string {
	return "- " + key + ": " + g.pick("80", "80", "443") + "\n" +
		g.maybe(50, "  protocol: "+g.pick("TCP", "UDP")+"\n") + g.maybe(50, "  name: "+g.name()+"\n")
}

func (g *generator) service() string {
	return "spec:\n" + g.maybe(60, "  selector: "+g.pairs(g.text)+"\n") +
		"  ports:\n  " + indent(g.port("port")+g.maybe(40, g.port("port")), 2) + "\n"
}

func (g *generator) configMap() string {
	return "data:\n  k: " + g.scalar() + "\n" +
		"  doc.json: " + g.pick(`'{"b": 1, "a": {"c": "d"}}'`, "|\n    {\n      \"a\": {\"c\": \"d\"}\n    }",
		"|\n    # note\n    a:\n      c: d # why\n    l: [1, 2]") + "\n" +
		g.maybe(30, "  script: "+g.pick("|", ">", "|-", "|+")+"\n    run\n      --all\n\n    done\n") + g.maybe(10, "immutable: true\n")
}

func (g *generator) role() string {
	return "rules:\n- resourceNames: [" + g.name() + ", " + g.name() + "]\n  verbs: [get]\n"
}

func (g *generator) binding() string {
	text := "roleRef:\n" + g.maybe(85, "  apiGroup: rbac.authorization.k8s.io\n") +
		"  kind: " + g.pick("Role", "ClusterRole") + "\n  name: " + g.name() + "\nsubjects:\n"
	subjects := make([]string, 1+g.IntN(2))
	for i := range subjects {
		subjects[i] = "- kind: " + g.pick("ServiceAccount", "ServiceAccount", "User") +
			"\n  name: " + g.pick(g.name(), g.name(), "default") + "\n" +
			g.maybe(65, "  namespace: "+g.pick("default", "blue", "green", "left")+"\n")
	}
	return text + strings.Join(subjects, "")
}

func (g *generator) ingress() string {
	return "spec:\n  tls:\n  - secretName: " + g.name() +
		"\n    hosts: [" + g.text() + "]\n  defaultBackend:\n    service: {name: " + g.name() + "}\n"
}

func (g *generator) webhooks() string {
	return "webhooks:\n- name: check\n  clientConfig:\n    service:\n      name: " + g.name() + "\n" +
		g.maybe(75, "      namespace: "+g.pick("default", "blue", "system")+"\n")
}
