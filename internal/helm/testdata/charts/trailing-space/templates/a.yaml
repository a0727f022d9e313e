apiVersion: v1
kind: ConfigMap
metadata:
  name: unended
data:
  a: |
    text