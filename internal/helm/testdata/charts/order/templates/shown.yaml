---
apiVersion: v1
kind: ConfigMap
metadata:
  name: defines
data:
  value: |-
    [{{ include "everywhere" . }} {{ include "siblings" . }} {{ include "subcharts" . }} {{ include "filled" . }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: set-earlier
data:
  value: {{ .Values.set | toString | quote }}
