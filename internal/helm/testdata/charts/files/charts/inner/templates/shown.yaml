---
apiVersion: v1
kind: ConfigMap
metadata:
  name: inner
data:
  value: |-
    [{{ range $name, $_ := .Files }}{{ $name }} {{ end }}]
