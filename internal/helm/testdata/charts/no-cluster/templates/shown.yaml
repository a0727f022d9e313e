---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lookup
data:
  value: {{ lookup "v1" "Secret" "shop" "a" | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lookup-list
data:
  value: {{ (lookup "v1" "Pod" "" "").items | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lookup-is-false
data:
  value: |-
    [{{ if lookup "v1" "Namespace" "" "shop" }}found{{ else }}not found{{ end }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: host
data:
  value: {{ getHostByName "localhost" | toString | quote }}
