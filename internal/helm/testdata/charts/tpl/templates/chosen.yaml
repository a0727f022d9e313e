{{- if eq (.Values.chosen | default "") "unclosed" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: unclosed
data:
  value: {{ tpl "{{ .a" . | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "number" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: number
data:
  value: {{ tpl .Values.number . | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "nothing" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: nothing
data:
  value: {{ tpl .Values.missing . | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "env" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: env
data:
  value: {{ tpl `{{ env "HOME" }}` . | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "define-does-not-last" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: define-does-not-last
data:
  value: |-
    [{{ tpl `{{ define "own" }}{{ end }}` . }}{{ include "own" . }}]
{{- end }}
