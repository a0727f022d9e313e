---
apiVersion: v1
kind: ConfigMap
metadata:
  name: never-run
data:
  value: |-
    [{{ if false }}{{ env "HOME" }}{{ end }}]
