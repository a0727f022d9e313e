---
apiVersion: v1
kind: ConfigMap
metadata:
  name: map
data:
  value: {{ toYamlPretty .Values.map | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: list
data:
  value: {{ toYamlPretty (dict "a" .Values.list) | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: strings
data:
  value: {{ toYamlPretty .Values.strings | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lines
data:
  value: {{ toYamlPretty .Values.lines | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: long
data:
  value: {{ toYamlPretty .Values.long | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: order
data:
  value: {{ toYamlPretty .Values.order | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: numbers
data:
  value: {{ toYamlPretty .Values.numbers | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: missing
data:
  value: {{ toYamlPretty .Values.missing | toString | quote }}
