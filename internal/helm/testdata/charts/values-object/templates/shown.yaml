---
apiVersion: v1
kind: ConfigMap
metadata:
  name: type
data:
  value: {{ kindOf .Values | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: printed
data:
  value: |-
    [{{ .Values.map }} {{ .Values.list }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: as-map
data:
  value: {{ .Values.AsMap | keys | sortAlpha | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: table
data:
  value: {{ (.Values.Table "map").b | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: path-value
data:
  value: {{ .Values.PathValue "map.b" | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: yaml
data:
  value: {{ .Values.YAML | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: has-key
data:
  value: {{ hasKey .Values "map" | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: merged
data:
  value: {{ dig "map" "b" "none" (merge dict .Values) | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: spellings
data:
  value: {{ toJson .Values.spelled | toString | quote }}
