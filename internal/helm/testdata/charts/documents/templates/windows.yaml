apiVersion: v1
kind: ConfigMap
metadata:
  name: windows-1
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: windows-2
