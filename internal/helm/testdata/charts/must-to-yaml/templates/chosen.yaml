{{- if eq (.Values.chosen | default "") "not-a-number" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: not-a-number
data:
  value: {{ mustToYaml (float64 "NaN") | toString | quote }}
{{- end }}
