---
apiVersion: v1
kind: ConfigMap
metadata:
  name: version
data:
  value: |-
    [{{ with .Capabilities.KubeVersion }}{{ .Version }} {{ .GitVersion }} {{ .Major }} {{ .Minor }}{{ end }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: printed
data:
  value: |-
    [{{ .Capabilities.KubeVersion }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: compared
data:
  value: {{ semverCompare ">=1.34-0" .Capabilities.KubeVersion.Version | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: json
data:
  value: {{ toJson .Capabilities.KubeVersion | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: served
data:
  value: |-
    [{{ range list "v1" "v1/Pod" "apps/v1" "apps/v1/Deployment" "policy/v1/PodDisruptionBudget" "apiregistration.k8s.io/v1" "monitoring.coreos.com/v1" }}{{ $.Capabilities.APIVersions.Has . }} {{ end }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: older
data:
  value: |-
    [{{ range list "policy/v1beta1" "extensions/v1beta1" "batch/v1beta1" "apiextensions.k8s.io/v1beta1" "networking.k8s.io/v1beta1" }}{{ $.Capabilities.APIVersions.Has . }} {{ end }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: older-autoscaling
data:
  value: {{ .Capabilities.APIVersions.Has "autoscaling/v2beta2" | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: absent
data:
  value: |-
    [{{ range list "apps" "policy/v1beta1/PodSecurityPolicy" "monitoring.coreos.com/v1/ServiceMonitor" "route.openshift.io/v1" }}{{ $.Capabilities.APIVersions.Has . }} {{ end }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: as-a-list
data:
  value: {{ has "apps/v1" .Capabilities.APIVersions | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: helm
data:
  value: {{ (semver .Capabilities.HelmVersion.Version).Major | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: helm-in-print
data:
  value: {{ regexMatch "{(v[0-9])*[^}]*}}$" (toString .Capabilities) | toString | quote }}
