{{- if eq (.Values.chosen | default "") "must-to" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: must-to
data:
  value: {{ mustToJson (float64 "NaN") | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "must-from" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: must-from
data:
  value: {{ mustFromJson "{" | toString | quote }}
{{- end }}
