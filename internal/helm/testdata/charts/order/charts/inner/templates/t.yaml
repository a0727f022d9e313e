{{- $_ := set .Release "Trail" (print (.Release.Trail | default "") " inner") }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: inner
data:
  value: {{ .Release.Trail | toString | quote }}
