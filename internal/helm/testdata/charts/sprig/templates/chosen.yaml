{{- if eq (.Values.chosen | default "") "deep-copy-of-nothing" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: deep-copy-of-nothing
data:
  value: {{ deepCopy .Values.missing | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "bad-version" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: bad-version
data:
  value: {{ semverCompare ">1" "a" | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "merge-a-list" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: merge-a-list
data:
  value: {{ merge dict .Values.list | toString | quote }}
{{- end }}
