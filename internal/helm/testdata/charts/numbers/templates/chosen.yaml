{{- if eq (.Values.chosen | default "") "float-equals-int" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: float-equals-int
data:
  value: {{ eq .Values.whole 3 | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "float-above-int" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: float-above-int
data:
  value: {{ gt .Values.whole 2 | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "float-as-count" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: float-as-count
data:
  value: {{ until .Values.whole | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "by-zero" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: by-zero
data:
  value: {{ div 1 0 | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "range-over-int" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: range-over-int
data:
  value: |-
    [{{ range 3 }}{{ . }}{{ end }}]
{{- end }}
