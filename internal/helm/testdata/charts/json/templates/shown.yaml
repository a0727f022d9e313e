---
apiVersion: v1
kind: ConfigMap
metadata:
  name: map
data:
  value: {{ toJson .Values.map | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: strings
data:
  value: {{ toJson .Values.strings | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: numbers
data:
  value: {{ toJson .Values.numbers | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: order
data:
  value: {{ toJson .Values.order | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: missing
data:
  value: {{ toJson .Values.missing | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: not-a-number
data:
  value: {{ toJson (float64 "NaN") | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: pretty
data:
  value: {{ toPrettyJson .Values.map | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: raw
data:
  value: {{ toRawJson "<a&b>" | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: must
data:
  value: {{ mustToJson .Values.list | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: from
data:
  value: {{ fromJson `{"a": 12345678, "b": [null, "\u00e9"], "a": 23456789}` | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: from-empty
data:
  value: {{ fromJson "" | keys | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: from-broken
data:
  value: {{ fromJson "{a: 1}" | keys | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: from-a-list
data:
  value: {{ fromJson "[1]" | keys | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: must-from-a-list
data:
  value: {{ mustFromJson "[1]" | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: array
data:
  value: {{ fromJsonArray `[1, {"a": true}]` | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: array-of-a-map
data:
  value: {{ fromJsonArray "{}" | first | kindOf | toString | quote }}
