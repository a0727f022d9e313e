---
apiVersion: v1
kind: ConfigMap
metadata:
  name: home
data:
  value: {{ expandenv "$HOME" | toString | quote }}
