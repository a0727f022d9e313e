{{- if eq (.Values.chosen | default "") "of-a-number" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: of-a-number
data:
  value: {{ fromYaml 1 | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "of-nothing" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: of-nothing
data:
  value: {{ fromYaml .Values.missing | toString | quote }}
{{- end }}
