{{- if eq (.Values.chosen | default "") "unknown-field" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: unknown-field
data:
  value: |-
    [{{ .Chart.Missing }}]
{{- end }}
{{- if eq (.Values.chosen | default "") "lower-case" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lower-case
data:
  value: |-
    [{{ .Chart.name }}]
{{- end }}
{{- if eq (.Values.chosen | default "") "as-a-map" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: as-a-map
data:
  value: {{ hasKey .Chart "Name" | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "annotations-as-a-map" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: annotations-as-a-map
data:
  value: {{ hasKey .Chart.Annotations "a" | toString | quote }}
{{- end }}
