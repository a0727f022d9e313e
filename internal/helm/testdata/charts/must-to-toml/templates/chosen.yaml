{{- if eq (.Values.chosen | default "") "list-with-nil" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: list-with-nil
data:
  value: {{ mustToToml (dict "a" (list nil)) | toString | quote }}
{{- end }}
