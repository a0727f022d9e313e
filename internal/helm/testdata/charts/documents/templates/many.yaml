---
---
# only a comment
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: a
--- # a comment
apiVersion: v1
kind: ConfigMap
metadata:
  name: b


---   
apiVersion: v1
kind: ConfigMap
metadata:
  name: c
