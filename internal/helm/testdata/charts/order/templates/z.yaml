{{- $_ := set .Values "set" "by z" }}
{{- $_ := set .Release "Trail" (print (.Release.Trail | default "") " z") }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: z
data:
  value: {{ .Release.Trail | toString | quote }}
