{{- if eq (.Values.chosen | default "") "dig" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: dig
data:
  value: {{ dig "map" "b" "none" .Values | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "missing-table" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: missing-table
data:
  value: {{ .Values.Table "missing" | toString | quote }}
{{- end }}
