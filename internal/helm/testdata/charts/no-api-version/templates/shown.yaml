---
apiVersion: v1
kind: ConfigMap
metadata:
  name: api
data:
  value: {{ .Chart.APIVersion | toString | quote }}
