---
apiVersion: v1
kind: ConfigMap
metadata:
  name: inner-defines
data:
  value: {{ include "everywhere" . | toString | quote }}
