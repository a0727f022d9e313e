{{- $_ := set .Release "Trail" (print (.Release.Trail | default "") " a") }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: a
data:
  value: {{ .Release.Trail | toString | quote }}
