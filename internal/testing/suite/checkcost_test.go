package suite

import (
	"os"
	"strings"
	"testing"
	"time"
)

const (
	storefrontUnit = `---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: NAME, namespace: flux-system}
spec:
  interval: 10m
  path: NAME
  prune: true
  wait: true
  sourceRef: {kind: GitRepository, name: flux-system}
`
	storefrontGateway = `apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: public, namespace: default}
spec:
  gatewayClassName: cloud
  listeners:
  - {name: http, port: 80, protocol: HTTP, allowedRoutes: {namespaces: {from: All}}}
`
	storefrontApp = `apiVersion: v1
kind: Namespace
metadata: {name: app#}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: app#}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app#}
spec:
  selector:
    matchLabels: {app: app#}
  template:
    metadata:
      labels: {app: app#}
    spec:
      serviceAccountName: app#
      containers:
      - name: main
        image: registry.example/app#:1.0
        ports:
        - {name: http, containerPort: 8080}
        readinessProbe:
          httpGet: {path: /, port: http}
        env:
        - name: MODE
          valueFrom:
            configMapKeyRef: {name: settings, key: MODE}
---
apiVersion: v1
kind: Service
metadata: {name: app#}
spec:
  selector: {app: app#}
  ports:
  - {port: 80, targetPort: http}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: app#}
spec:
  parentRefs:
  - {name: public, namespace: default}
  rules:
  - backendRefs:
    - {name: app#, port: 80}
`
)

// storefronts is a cluster of applications that wait for one gateway. edits replaces some texts by others.
func storefronts(edits ...string) files {
	all := files{
		"cluster/units.yaml": strings.ReplaceAll(storefrontUnit, "NAME", "gateway") +
			"«" + strings.ReplaceAll(storefrontUnit, "NAME", "app#") + "  dependsOn: [{name: gateway}]\n»",
		"gateway/gateway.yaml":  storefrontGateway,
		"app#/app.yaml":         storefrontApp,
		"app#/" + kustomization: "namespace: app#\nresources: [app.yaml]\nconfigMapGenerator: [{name: settings, literals: [MODE=live]}]\n",
	}
	for name, text := range all {
		all[name] = strings.NewReplacer(edits...).Replace(text)
	}
	return all
}

func clusterCheckShapes() []shape {
	check := func(name string, status int, f files) shape {
		return shape{name: "check/cluster/" + name, size: 100, command: "check --entry cluster", status: status, files: f}
	}
	return []shape{
		check("sound", 0, storefronts()),
		check("slips in one namespace", 0, storefronts(
			"namespace: app#", "namespace: default", "kind: Namespace", "kind: Secret", "name: settings, literals", "name: settings#, literals",
			"serviceAccountName: app#", "serviceAccountName: ap#", "selector: {app: app#}", "selector: {app: other#}", "{name: app#, port", "{name: api#, port",
		)),
		check("cycles", 1, storefronts("[{name: gateway}]", "[{name: app#}]")),
	}
}

// BenchmarkCheckOfCluster reports the CPU time of checking a cluster, as a multiple of rendering it. The aim is two.
// The cluster is the one that kply finds in the checkout KPLY_REPOSITORY, which must have no errors, or else a generated one.
func BenchmarkCheckOfCluster(b *testing.B) {
	const applications = 300
	program := buildProgram(b, "./cmd/kply")
	render := shape{command: "render --allow-partial"}
	check := shape{command: "check"}
	dir := os.Getenv("KPLY_REPOSITORY")
	if dir == "" {
		render.command = "render cluster"
		check.command = "check --strict --entry cluster"
		dir = shape{files: storefronts()}.write(b, applications)
	}
	var rendering, checking time.Duration
	for b.Loop() {
		rendering += render.costIn(b, program, dir, applications)
		checking += check.costIn(b, program, dir, applications)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(checking.Milliseconds())/float64(b.N), "check-ms")
	b.ReportMetric(float64(checking)/float64(rendering), "check/render")
}
