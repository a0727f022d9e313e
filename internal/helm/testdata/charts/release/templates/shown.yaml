---
apiVersion: v1
kind: ConfigMap
metadata:
  name: all
data:
  value: {{ toJson .Release | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: types
data:
  value: |-
    [{{ typeOf .Release }} {{ typeOf .Release.Revision }} {{ typeOf .Release.IsInstall }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: template
data:
  value: {{ toJson .Template | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: top
data:
  value: {{ keys . | sortAlpha | toString | quote }}
