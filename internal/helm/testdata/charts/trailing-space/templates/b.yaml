apiVersion: v1
kind: ConfigMap
metadata:
  name: kept
data:
  a: |+
    text


