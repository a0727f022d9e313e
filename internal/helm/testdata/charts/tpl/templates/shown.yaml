---
apiVersion: v1
kind: ConfigMap
metadata:
  name: plain
data:
  value: {{ tpl "no action" . | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: empty
data:
  value: {{ tpl "" . | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: plain-no-value
data:
  value: {{ tpl "a<no value>b" . | len | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: no-value
data:
  value: {{ tpl "a{{ .Values.missing }}b" . | len | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: values
data:
  value: {{ tpl .Values.greeting . | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: once-only
data:
  value: {{ tpl .Values.nested . | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: twice
data:
  value: {{ tpl (tpl .Values.nested .) . | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: nested
data:
  value: {{ tpl "{{ tpl .Values.greeting . }}" . | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: other-context
data:
  value: {{ tpl "{{ .a }}" (dict "a" 1) | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: scalar-context
data:
  value: {{ tpl "{{ . }}" 2 | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: includes
data:
  value: {{ tpl `{{ include "name" . }} {{ template "name" . }}` . | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: defines
data:
  value: {{ tpl `{{ define "own" }}mine{{ end }}{{ include "own" . }}` . | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: redefines
data:
  value: |-
    [{{ tpl `{{ define "name" }}other{{ end }}{{ include "outer" . }}` . }} {{ include "outer" . }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: only-defines
data:
  value: {{ tpl `{{ define "own" }}mine{{ end }}` . | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: template-name
data:
  value: {{ tpl "{{ .Template.Name }}" . | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: trims
data:
  value: {{ tpl "a  {{- /* b */ -}}  c" . | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: closing-only
data:
  value: {{ tpl "a }} b" . | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: yaml
data:
  value: {{ tpl (toYaml .Values.map) . | fromYaml | toJson | toString | quote }}
