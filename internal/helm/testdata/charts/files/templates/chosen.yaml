{{- if eq (.Values.chosen | default "") "lines-of-empty" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lines-of-empty
data:
  value: {{ .Files.Lines "empty.txt" | toString | quote }}
{{- end }}
