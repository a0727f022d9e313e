---
apiVersion: v1
kind: ConfigMap
metadata:
  name: subcharts
data:
  value: {{ keys .Subcharts | sortAlpha | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: values
data:
  value: {{ toJson .Values | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: through
data:
  value: |-
    [{{ with .Subcharts.first }}{{ .Chart.Name }} {{ .Values.word }} {{ .Files.Get "own.txt" }} {{ include "part.name" . }}{{ end }}]
