---
apiVersion: v1
kind: ConfigMap
metadata:
  name: fields
data:
  value: |-
    [{{ .Chart.Name }} {{ .Chart.Version }} {{ .Chart.AppVersion }} {{ .Chart.APIVersion }} {{ .Chart.Type }} {{ .Chart.IsRoot }} {{ .Chart.Icon }} {{ .Chart.Deprecated }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lists
data:
  value: |-
    [{{ .Chart.Keywords }} {{ first .Chart.Sources }} {{ range .Chart.Maintainers }}{{ .Name }} {{ .Email }} {{ .URL }}{{ end }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: annotations
data:
  value: |-
    [{{ index .Chart.Annotations "example.com/a" }} {{ index .Chart.Annotations "missing" | quote }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: dependencies
data:
  value: |-
    [{{ range .Chart.Dependencies }}{{ .Name }} {{ .Version }} {{ .Condition }} {{ .Enabled }} {{ .Tags }}{{ end }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: kind
data:
  value: {{ kindOf .Chart | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: json
data:
  value: {{ toJson .Chart | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: copied
data:
  value: {{ (deepCopy .).Chart.Name | toString | quote }}
