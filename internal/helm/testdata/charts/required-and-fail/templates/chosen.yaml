{{- if eq (.Values.chosen | default "") "missing" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: missing
data:
  value: {{ required "a" .Values.missing | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "empty" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: empty
data:
  value: {{ required "a" .Values.empty | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "nothing" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: nothing
data:
  value: {{ required "a" .Values.nothing | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "fail" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: fail
data:
  value: {{ fail "a" | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "unused-default" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: unused-default
data:
  value: {{ default (fail "a") "b" | toString | quote }}
{{- end }}
