{{- if eq (.Values.chosen | default "") "unknown" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: unknown
data:
  value: {{ include "unknown" . | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "unknown-template" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: unknown-template
data:
  value: |-
    [{{ template "unknown" . }}]
{{- end }}
{{- if eq (.Values.chosen | default "") "endless" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: endless
data:
  value: {{ include "endless" . | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "deep" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: deep
data:
  value: {{ include "count" 900 | len | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "too-deep" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: too-deep
data:
  value: {{ include "count" 1100 | len | toString | quote }}
{{- end }}
