{{- if eq (.Values.chosen | default "") "below-missing" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: below-missing
data:
  value: {{ .Values.missing.a | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "below-null" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: below-null
data:
  value: {{ .Values.nothing.a | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "below-a-word" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: below-a-word
data:
  value: {{ .Values.word.a | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "as-a-string" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: as-a-string
data:
  value: {{ upper .Values.missing | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "length" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: length
data:
  value: {{ len .Values.missing | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "indexed-twice" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: indexed-twice
data:
  value: {{ index .Values "missing" "a" | toString | quote }}
{{- end }}
