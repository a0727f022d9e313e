{{- $_ := set .Release "Trail" (print (.Release.Trail | default "") " deep") }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: deep
data:
  value: {{ .Release.Trail | toString | quote }}
