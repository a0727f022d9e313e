apiVersion: v1
kind: ConfigMap
metadata:
  name: before-dashes
data:
  a: |+
    text  

---
apiVersion: v1
kind: ConfigMap
metadata:
  name: last
