---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Template.BasePath | trimSuffix "/templates" | replace "/charts/" "." | lower }}
data:
  value: {{ toJson .Values | toString | quote }}
