---
apiVersion: v1
kind: ConfigMap
metadata:
  name: inner
data:
  value: |-
    [{{ .Chart.Name }} {{ .Chart.IsRoot }} {{ .Chart.AppVersion | quote }} {{ .Chart.Annotations.a }}]
