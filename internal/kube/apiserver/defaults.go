package apiserver

import (
	"cmp"
	"encoding/base64"
	"math"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
)

// derive gives m the defaults that depend on its other fields. The constant ones
// are in the schemas. m already has those, but the maps inside it do not yet.
func derive(definition string, m apiobject.Map) {
	switch definition {
	case "apiextensions.v1.CustomResourceDefinitionNames":
		offer(m, strings.ToLower(apiobject.Text(m, "kind")), "singular")
		offer(m, apiobject.Text(m, "kind")+"List", "listKind")
	case "apps.v1.DaemonSet":
		offer(m, "1", "metadata", "annotations", templateGeneration)
	case "apps.v1.DaemonSetUpdateStrategy", "apps.v1.DeploymentStrategy":
		if m["type"] == "RollingUpdate" {
			offer(m, apiobject.Map{}, "rollingUpdate")
		}
	case "apps.v1.StatefulSetSpec":
		for _, claim := range apiobject.MapsAt(m, "volumeClaimTemplates") {
			claim["apiVersion"], claim["kind"] = "v1", "PersistentVolumeClaim"
		}
	case "apps.v1.StatefulSetUpdateStrategy":
		if m["type"] == nil {
			m["type"] = "RollingUpdate"
			offer(m, apiobject.Map{}, "rollingUpdate")
		}
	case "autoscaling.v2.HorizontalPodAutoscalerBehavior":
		deriveScaling(m)
	case "batch.v1.Job":
		deriveJob(m)
	case "networking.v1.NetworkPolicySpec":
		if m["egress"] != nil {
			offer(m, []any{"Ingress", "Egress"}, "policyTypes")
		}
		offer(m, []any{"Ingress"}, "policyTypes")
	case "rbac.v1.Subject":
		if m["kind"] == "User" || m["kind"] == "Group" {
			offer(m, "rbac.authorization.k8s.io", "apiGroup")
		}
	default:
		deriveCore(definition, m)
	}
}

// templateGeneration is an annotation in which the server counts a DaemonSet's templates.
const templateGeneration = "deprecated.daemonset.template.generation"

func deriveCore(definition string, m apiobject.Map) {
	switch definition {
	case "core.v1.Container", "core.v1.EphemeralContainer":
		offer(m, pullPolicy(apiobject.Text(m, "image")), "imagePullPolicy")
	case "core.v1.LimitRangeItem":
		if m["type"] == "Container" {
			offerEach(m, apiobject.MapAt(m, "max"), "default")
			offerEach(m, apiobject.MapAt(m, "default"), "defaultRequest")
			offerEach(m, apiobject.MapAt(m, "min"), "defaultRequest")
		}
	case "core.v1.Namespace":
		apiobject.Set(m, apiobject.Text(m, "metadata", "name"), "metadata", "labels", "kubernetes.io/metadata.name")
	case "core.v1.Pod":
		offer(m, true, "spec", "enableServiceLinks")
		for _, container := range append(apiobject.MapsAt(m, "spec", "containers"), apiobject.MapsAt(m, "spec", "initContainers")...) {
			offerEach(container, apiobject.MapAt(container, "resources", "limits"), "resources", "requests")
		}
	case "core.v1.PodSpec":
		if name := cmp.Or(apiobject.Text(m, "serviceAccountName"), apiobject.Text(m, "serviceAccount")); name != "" {
			m["serviceAccountName"], m["serviceAccount"] = name, name
		}
	case "core.v1.ReplicationController":
		offerTemplateLabels(m, "metadata", "labels")
		offerTemplateLabels(m, "spec", "selector")
	case "core.v1.Secret":
		for key, text := range apiobject.MapAt(m, "stringData") {
			apiobject.Set(m, base64.StdEncoding.EncodeToString([]byte(apiobject.Text(text))), "data", key)
		}
		delete(m, "stringData")
	case "core.v1.ServicePort":
		if m["targetPort"] == int64(0) {
			m["targetPort"] = m["port"]
		}
	case "core.v1.ServiceSpec":
		deriveService(m)
	case "core.v1.Volume":
		if len(m) == 1 {
			m["emptyDir"] = apiobject.Map{}
		}
	}
}

func pullPolicy(image string) string {
	name, _, hasDigest := strings.Cut(image, "@")
	_, tag, hasTag := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	// The server cannot parse a repository with capitals, and so finds no tag in it.
	repository := strings.TrimSuffix(name, tag)
	parses := image != "" && repository == strings.ToLower(repository)
	if parses && (tag == "latest" || !hasTag && !hasDigest) {
		return "Always"
	}
	return "IfNotPresent"
}

func deriveService(spec apiobject.Map) {
	if spec["sessionAffinity"] == "ClientIP" {
		offer(spec, apiobject.Map{}, "sessionAffinityConfig")
	} else {
		delete(spec, "sessionAffinityConfig")
	}
	if spec["type"] != "ExternalName" {
		offer(spec, "Cluster", "internalTrafficPolicy")
	}
	if reachedFromOutside(spec) {
		offer(spec, "Cluster", "externalTrafficPolicy")
	}
	if spec["type"] == "LoadBalancer" {
		offer(spec, true, "allocateLoadBalancerNodePorts")
	}
}

func hasNodePorts(spec apiobject.Map) bool {
	return spec["type"] == "NodePort" || spec["type"] == "LoadBalancer"
}

func reachedFromOutside(spec apiobject.Map) bool {
	return hasNodePorts(spec) || spec["type"] == "ClusterIP" && spec["externalIPs"] != nil
}

func deriveJob(job apiobject.Map) {
	offerTemplateLabels(job, "metadata", "labels")
	spec := apiobject.MapAt(job, "spec")
	if spec == nil {
		return
	}
	if spec["parallelism"] == nil {
		offer(spec, int64(1), "completions")
	}
	if spec["backoffLimitPerIndex"] != nil {
		offer(spec, int64(math.MaxInt32), "backoffLimit")
	}
	if spec["podFailurePolicy"] != nil {
		offer(spec, "Failed", "podReplacementPolicy")
	}
	offerEach(spec, apiobject.Map{
		"backoffLimit": int64(6), "completionMode": "NonIndexed", "manualSelector": false,
		"parallelism": int64(1), "podReplacementPolicy": "TerminatingOrFailed", "suspend": false,
	})
}

func deriveScaling(behavior apiobject.Map) {
	policy := func(unit string, value int64) any {
		return apiobject.Map{"type": unit, "value": value, "periodSeconds": int64(15)}
	}
	offerEach(behavior, apiobject.Map{
		"selectPolicy": "Max", "stabilizationWindowSeconds": int64(0), "policies": []any{policy("Pods", 4), policy("Percent", 100)},
	}, "scaleUp")
	offerEach(behavior, apiobject.Map{"selectPolicy": "Max", "policies": []any{policy("Percent", 100)}}, "scaleDown")
}

func offerTemplateLabels(m apiobject.Map, keys ...string) {
	if len(apiobject.MapAt(m, keys...)) == 0 {
		offerEach(m, apiobject.MapAt(m, "spec", "template", "metadata", "labels"), keys...)
	}
}

// offer sets the field under keys unless it is set.
func offer(m apiobject.Map, value any, keys ...string) {
	if apiobject.Get(m, keys...) == nil {
		apiobject.Set(m, value, keys...)
	}
}

// offerEach offers each of values to the map under keys.
func offerEach(m, values apiobject.Map, keys ...string) {
	for key, value := range values {
		offer(m, value, append(keys[:len(keys):len(keys)], key)...)
	}
}
