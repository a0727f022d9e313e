---
apiVersion: v1
kind: ConfigMap
metadata:
  name: version
data:
  value: {{ .Chart.Version | toString | quote }}
