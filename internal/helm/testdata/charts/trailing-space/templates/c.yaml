apiVersion: v1
kind: ConfigMap
metadata:
  name: spaces
data:
  a: |
    text  
