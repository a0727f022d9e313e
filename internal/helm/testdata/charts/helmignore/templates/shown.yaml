---
apiVersion: v1
kind: ConfigMap
metadata:
  name: names
data:
  value: |-
    [{{ range $name, $_ := .Files }}{{ $name }} {{ end }}]
