---
apiVersion: v1
kind: ConfigMap
metadata:
  name: map
data:
  value: {{ mustToYaml .Values.map | toString | quote }}
