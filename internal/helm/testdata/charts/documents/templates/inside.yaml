apiVersion: v1
kind: ConfigMap
metadata:
  name: inside
data:
  a: |
    one
    ---
    two
  b: c
