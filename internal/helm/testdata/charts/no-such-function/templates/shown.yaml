---
apiVersion: v1
kind: ConfigMap
metadata:
  name: seconds
data:
  value: {{ durationSeconds "1m" | toString | quote }}
