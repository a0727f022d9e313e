---
apiVersion: v1
kind: ConfigMap
metadata:
  name: not-rendered
data:
  value: {{ fail "a library" | toString | quote }}
