{{- if eq (.Values.chosen | default "") "unknown-field" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: unknown-field
data:
  value: {{ .Capabilities.Missing | toString | quote }}
{{- end }}
