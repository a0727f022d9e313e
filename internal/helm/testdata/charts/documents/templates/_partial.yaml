apiVersion: v1
kind: ConfigMap
metadata:
  name: partial
{{ fail "not run" }}