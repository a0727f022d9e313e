package needs

import (
	"slices"
	"strings"

	"github.com/kply/kply/internal/workspace/project"
)

// maker says that an object makes a controller provide another.
type maker struct {
	makes string
	// name holds paths, separated by |, of which the first that has a value counts. prefix and suffix go around it.
	// With no paths, the name is the prefix.
	prefix, name, suffix string
	// isEverywhere means that it is made in any namespace.
	isEverywhere bool
	// onlyWith, if set, holds paths of which one must have a value.
	onlyWith string
	// keys finds those of a Secret. It is nil, or returns nil, if they are not known.
	keys func(*Object) partSet
	// usualKeys are some that it has, among others that are not known.
	usualKeys string
}

const ownName = "metadata.name"

// named returns a maker for each suffix that the object's own name gets.
func named(makes string, suffixes ...string) (all []maker) {
	for _, suffix := range suffixes {
		all = append(all, maker{makes: makes, name: ownName, suffix: suffix})
	}
	return all
}

func builtInMakers(qualifiedKind string) []maker {
	const certManager = "metadata.annotations.cert-manager.io/cluster-issuer|metadata.annotations.cert-manager.io/issuer|" +
		"metadata.annotations.kubernetes.io/tls-acme"
	switch qualifiedKind {
	case "ExternalSecret.external-secrets.io":
		return []maker{{makes: secretKind, name: "spec.target.name|" + ownName, keys: externalSecretKeys}}
	case "ClusterExternalSecret.external-secrets.io":
		return []maker{
			{makes: secretKind, name: "spec.externalSecretSpec.target.name|spec.externalSecretName|" + ownName, isEverywhere: true},
		}
	case "SealedSecret.bitnami.com":
		return []maker{{makes: secretKind, name: ownName, keys: sealedSecretKeys}}
	case "OnePasswordItem.onepassword.com", "KafkaUser.kafka.strimzi.io":
		return named(secretKind, "")
	case "SopsSecret.isindir.github.com":
		return []maker{{makes: secretKind, name: "spec.secretTemplates.name"}}
	case "VaultStaticSecret.secrets.hashicorp.com", "VaultDynamicSecret.secrets.hashicorp.com", "VaultPKISecret.secrets.hashicorp.com":
		return []maker{{makes: secretKind, name: "spec.destination.name"}}
	case "SecretProviderClass.secrets-store.csi.x-k8s.io":
		return []maker{{makes: secretKind, name: "spec.secretObjects.secretName"}}
	case "Certificate.cert-manager.io":
		return []maker{{makes: secretKind, name: "spec.secretName", usualKeys: "tls.crt tls.key ca.crt"}}
	case "BitwardenSecret.k8s.bitwarden.com":
		return []maker{{makes: secretKind, name: "spec.secretName"}}
	case "Issuer.cert-manager.io", "ClusterIssuer.cert-manager.io":
		return []maker{{makes: secretKind, name: "spec.acme.privateKeySecretRef.name"}}
	case "Bundle.trust.cert-manager.io":
		return []maker{{makes: configMap, name: ownName, isEverywhere: true}, {makes: secretKind, name: ownName, isEverywhere: true}}
	case "Ingress.networking.k8s.io":
		return []maker{{makes: secretKind, name: "spec.tls.secretName", onlyWith: certManager}}
	case "Gateway.gateway.networking.k8s.io":
		return []maker{{makes: secretKind, name: "spec.listeners.tls.certificateRefs.name", onlyWith: certManager}}
	case service:
		return []maker{{makes: secretKind, name: "metadata.annotations.service.beta.openshift.io/serving-cert-secret-name|" +
			"metadata.annotations.service.alpha.openshift.io/serving-cert-secret-name"}}
	case "PersistentVolume":
		// Such a class needs no object: it only pairs volumes with claims.
		return []maker{{makes: storageClass, name: "spec.storageClassName"}}
	case "ObjectBucketClaim.objectbucket.io":
		return append(named(secretKind, ""), named(configMap, "")...)
	case "Cluster.postgresql.cnpg.io":
		logins := named(secretKind, "-app", "-superuser")
		for i := range logins {
			logins[i].usualKeys = "username password host port dbname uri jdbc-uri pgpass"
		}
		return slices.Concat(logins, named(secretKind, "-ca", "-server", "-replication"), named(service, "-rw", "-ro", "-r"))
	case "Service.serving.knative.dev":
		return named(service, "")
	case "ArtifactGenerator.source.extensions.fluxcd.io":
		return []maker{{makes: "ExternalArtifact", name: "spec.artifacts.name"}}
	case "ClusterPolicy.kyverno.io":
		const name = "spec.rules.generate.name"
		return []maker{{makes: secretKind, name: name, isEverywhere: true}, {makes: configMap, name: name, isEverywhere: true}}
	}
	return nil
}

// makers holds the rows of kply.yaml, by KIND or KIND.GROUP.
type makers map[string][]maker

func newMakers(providers []project.Provider) makers {
	all := makers{}
	for _, p := range providers {
		row := maker{makes: p.Provides, prefix: p.Prefix, name: p.Path, suffix: p.Suffix, isEverywhere: p.IsEverywhere}
		all[p.Kind] = append(all[p.Kind], row)
	}
	return all
}

func (m makers) of(kind, qualifiedKind string) []maker {
	all := append(builtInMakers(qualifiedKind), m[kind]...)
	if qualifiedKind != kind {
		all = append(all, m[qualifiedKind]...)
	}
	return all
}

// inEveryCluster lists what needs no manifest.
func inEveryCluster() (all []project.External) {
	add := func(kind, namespace, names string) {
		for name := range strings.FieldsSeq(names) {
			all = append(all, project.External{Kind: kind, Namespace: namespace, Name: name})
		}
	}
	add(namespaceKind, "", "default kube-system kube-public kube-node-lease openshift openshift-*")
	add(serviceAccount, "", "default")
	add(configMap, "", "kube-root-ca.crt openshift-service-ca.crt istio-ca-root-cert")
	add(service, "default", "kubernetes")
	add("ClusterRole", "", "cluster-admin admin edit view system:*")
	add("Role", "kube-system", "extension-apiserver-authentication-reader")
	add("PriorityClass", "", "system-cluster-critical system-node-critical")
	add("AppProject", "", "default")
	add(clusterName, "", "in-cluster")
	add(clusterURL, "", "https://kubernetes.default.svc")
	return all
}

// copyMarks are the annotations by which a ConfigMap or a Secret is copied to other namespaces.
func copyMarks() []string {
	return []string{
		"reflector.v1.k8s.emberstack.com/reflection-auto-enabled", "kubed.appscode.com/sync",
		"replicator.v1.mittwald.de/replicate-to", "replicator.v1.mittwald.de/replicate-to-matching",
	}
}
