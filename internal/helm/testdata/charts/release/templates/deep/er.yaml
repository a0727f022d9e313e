---
apiVersion: v1
kind: ConfigMap
metadata:
  name: deeper
data:
  value: {{ toJson .Template | toString | quote }}
