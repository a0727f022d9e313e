---
apiVersion: v1
kind: ConfigMap
metadata:
  name: map
data:
  value: {{ mustToToml (dict "a" "b") | toString | quote }}
