package needs

import "slices"

// reference is a field that names another object.
type reference struct {
	// path leads to the name, or to the labels of a selector.
	path string
	// kind and group hold unless the reference states others.
	kind, group string
	// states says what may stand beside the name.
	states   states
	strength strength
	timing   timing
	// part is what it may ask of the object. partPath leads there from the map that holds the name. | separates several paths.
	part     PartKind
	partPath string
	// unless is a field beside the name, and unlessTrue a path from the top of the object, that switch the reference off.
	unless, unlessTrue string
}

// states is a set of the fields of a reference.
type states int

const (
	// aKind is kind, with group, apiGroup or apiVersion.
	aKind states = 1 << iota
	aNamespace
	// itIsOptional is optional: true.
	itIsOptional
)

func under(prefix string, references ...reference) []reference {
	for i := range references {
		references[i].path = prefix + "." + references[i].path
	}
	return references
}

// podReferences are those in the spec of a pod.
func podReferences() []reference {
	data := func(path, kind, keys string) reference {
		return reference{path: path, kind: kind, states: itIsOptional, timing: toRun, part: Key, partPath: keys}
	}
	ofContainer := []reference{
		data("env.valueFrom.configMapKeyRef.name", configMap, "key"),
		data("env.valueFrom.secretKeyRef.name", secretKind, "key"),
		data("envFrom.configMapRef.name", configMap, ""),
		data("envFrom.secretRef.name", secretKind, ""),
	}
	return slices.Concat(under("containers", slices.Clone(ofContainer)...), under("initContainers", ofContainer...), []reference{
		{path: "serviceAccountName", kind: serviceAccount, timing: toRun},
		{path: "serviceAccount", kind: serviceAccount, timing: toRun, unless: "serviceAccountName"},
		{path: "imagePullSecrets.name", kind: secretKind, strength: loose},
		{path: "priorityClassName", kind: "PriorityClass", timing: toRun},
		{path: "runtimeClassName", kind: "RuntimeClass", timing: toRun},
		data("volumes.configMap.name", configMap, "items.key"),
		data("volumes.secret.secretName", secretKind, "items.key"),
		data("volumes.projected.sources.configMap.name", configMap, "items.key"),
		data("volumes.projected.sources.secret.name", secretKind, "items.key"),
		{path: "volumes.persistentVolumeClaim.claimName", kind: claim, timing: toRun},
		{path: "volumes.ephemeral.volumeClaimTemplate.spec.storageClassName", kind: storageClass},
		{path: "volumes.csi.nodePublishSecretRef.name", kind: secretKind, timing: toRun},
		{path: "volumes.csi.volumeAttributes.secretProviderClass", kind: "SecretProviderClass", timing: toRun},
	})
}

// referencesOf returns the references of a kind, apart from those of its pods. guess.go finds more.
func referencesOf(o *Object) []reference {
	switch o.Group {
	case gatewayGroup:
		return gatewayReferences(o.Kind)
	case kustomizeGroup, helmGroup, sourceGroup, "notification.toolkit.fluxcd.io", "image.toolkit.fluxcd.io":
		return fluxReferences(o.Kind)
	}
	switch o.qualifiedKind {
	case "StatefulSet.apps":
		return []reference{
			{path: "spec.serviceName", kind: service, strength: optional},
			{path: "spec.volumeClaimTemplates.spec.storageClassName", kind: storageClass},
		}
	case claim:
		return []reference{
			{path: "spec.storageClassName", kind: storageClass},
			{path: "spec.volumeName", kind: "PersistentVolume"},
			{path: "spec.dataSourceRef.name", states: aKind | aNamespace, strength: loose},
		}
	case "RoleBinding.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io":
		return []reference{
			{path: "roleRef.name", states: aKind},
			{path: "subjects.name", states: aKind | aNamespace, strength: loose},
		}
	case "Ingress.networking.k8s.io":
		const port = "port.number|port.name"
		return []reference{
			{path: "spec.defaultBackend.service.name", kind: service, part: Port, partPath: port},
			{path: "spec.rules.http.paths.backend.service.name", kind: service, part: Port, partPath: port},
			{path: "spec.tls.secretName", kind: secretKind, strength: loose},
			{path: "spec.ingressClassName", kind: "IngressClass", strength: loose},
			{path: "metadata.annotations.cert-manager.io/cluster-issuer", kind: "ClusterIssuer"},
		}
	case "HorizontalPodAutoscaler.autoscaling", "ScaledObject.keda.sh":
		return []reference{{path: "spec.scaleTargetRef.name", kind: "Deployment", states: aKind}}
	case "VerticalPodAutoscaler.autoscaling.k8s.io":
		return []reference{{path: "spec.targetRef.name", states: aKind}}
	case "ValidatingWebhookConfiguration.admissionregistration.k8s.io", "MutatingWebhookConfiguration.admissionregistration.k8s.io":
		return []reference{{path: "webhooks.clientConfig.service.name", kind: service, states: aNamespace, part: Port, partPath: "port"}}
	case "APIService.apiregistration.k8s.io":
		return []reference{{path: "spec.service.name", kind: service, states: aNamespace, part: Port, partPath: "port"}}
	case "Certificate.cert-manager.io":
		return []reference{{path: "spec.issuerRef.name", kind: "Issuer", states: aKind, timing: toRun}}
	case "ExternalSecret.external-secrets.io":
		return []reference{{path: "spec.secretStoreRef.name", kind: "SecretStore", states: aKind, timing: toRun}}
	case "IngressRoute.traefik.io", "IngressRouteTCP.traefik.io":
		return []reference{
			{path: "spec.routes.services.name", kind: service, states: aKind | aNamespace, strength: loose, part: Port, partPath: "port"},
			{path: "spec.routes.middlewares.name", kind: "Middleware", states: aNamespace, strength: loose},
		}
	case "Route.route.openshift.io":
		return []reference{{path: "spec.to.name", kind: service}}
	case resourceSet + "." + operatorGroup:
		return []reference{
			{path: "spec.dependsOn.name", states: aKind | aNamespace, timing: readyToRun},
			{path: "spec.inputsFrom.name", kind: inputProvider, timing: toRun},
			{path: "spec.serviceAccountName", kind: serviceAccount, strength: loose},
		}
	case inputProvider + "." + operatorGroup:
		return fluxReferences(o.Kind)
	case "Application.argoproj.io":
		return []reference{
			{path: "spec.project", kind: "AppProject", timing: toRun},
			{path: "spec.destination.name", kind: clusterName, timing: toRun},
			{path: "spec.destination.server", kind: clusterURL, timing: toRun},
		}
	}
	return nil
}

func gatewayReferences(kind string) []reference {
	const both = aKind | aNamespace
	switch kind {
	case gateway:
		return []reference{
			{path: "spec.gatewayClassName", kind: gatewayClass},
			{path: "spec.listeners.tls.certificateRefs.name", kind: secretKind, states: both},
		}
	case "HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute":
		return []reference{
			{path: "spec.parentRefs.name", kind: gateway, group: gatewayGroup, states: both, part: Listener, partPath: "sectionName|port"},
			{path: "spec.rules.backendRefs.name", kind: service, states: both, part: Port, partPath: "port"},
			{path: "spec.rules.filters.requestMirror.backendRef.name", kind: service, states: both, part: Port, partPath: "port"},
			{path: "spec.rules.filters.extensionRef.name", states: aKind},
		}
	}
	return nil
}

func fluxReferences(kind string) []reference {
	const both = aKind | aNamespace
	ofUnit := []reference{
		{path: "spec.dependsOn.name", kind: kind, states: aNamespace, timing: readyToRun},
		// Impersonation works without the account, but not without its bindings.
		{path: "spec.serviceAccountName", kind: serviceAccount, strength: loose},
		{path: "spec.kubeConfig.secretRef.name", kind: secretKind, timing: toRun},
	}
	switch kind {
	case kustomization:
		return append(ofUnit, []reference{
			{path: "spec.sourceRef.name", states: both, timing: toRun},
			// The first key and the first token are put there by hand, so these wait for nothing.
			{path: "spec.decryption.secretRef.name", kind: secretKind},
			{path: "spec.postBuild.substituteFrom.name", states: aKind | itIsOptional, timing: toRun},
			{path: "spec.healthChecks.name", states: both, timing: toBeReady, unlessTrue: "spec.wait"},
		}...)
	case helmRelease:
		return append(ofUnit, []reference{
			{path: "spec.chart.spec.sourceRef.name", states: both, timing: toRun},
			{path: "spec.chartRef.name", states: both, timing: toRun},
			{path: "spec.valuesFrom.name", states: aKind | itIsOptional, timing: toRun, part: Key, partPath: "valuesKey"},
			{path: "spec.storageNamespace", kind: namespaceKind},
		}...)
	case "Alert":
		return []reference{
			{path: "spec.providerRef.name", kind: "Provider"},
			{path: "spec.eventSources.name", states: both, strength: loose},
		}
	case "ImagePolicy":
		return []reference{{path: "spec.imageRepositoryRef.name", kind: "ImageRepository", states: aNamespace}}
	case "HelmChart", "ImageUpdateAutomation":
		return []reference{{path: "spec.sourceRef.name", kind: "GitRepository", states: both, timing: toRun}}
	}
	return []reference{
		{path: "spec.secretRef.name", kind: secretKind},
		{path: "spec.certSecretRef.name", kind: secretKind},
		{path: "spec.include.repository.name", kind: "GitRepository", timing: toRun},
	}
}

// selectorOf returns the field by which a kind picks pods or Services of its namespace. Its partPath starts at the spec.
func selectorOf(o *Object) (_ reference, selects bool) {
	switch o.qualifiedKind {
	case service:
		return reference{path: "spec.selector", kind: pods, part: Port, partPath: "ports.targetPort"}, true
	case "PodDisruptionBudget.policy":
		return reference{path: "spec.selector.matchLabels", kind: pods, strength: loose}, true
	case "NetworkPolicy.networking.k8s.io":
		return reference{path: "spec.podSelector.matchLabels", kind: pods, strength: loose}, true
	case "PodMonitor.monitoring.coreos.com":
		return reference{
			path:     "spec.selector.matchLabels",
			kind:     pods,
			strength: loose,
			part:     Port,
			partPath: "podMetricsEndpoints.port",
		}, true
	case "ServiceMonitor.monitoring.coreos.com":
		return reference{path: "spec.selector.matchLabels", kind: service, strength: loose, part: Port, partPath: "endpoints.port"}, true
	}
	return reference{}, false
}
