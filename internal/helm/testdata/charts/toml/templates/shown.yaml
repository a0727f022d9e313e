---
apiVersion: v1
kind: ConfigMap
metadata:
  name: to
data:
  value: {{ toToml .Values.config | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: ints
data:
  value: {{ toToml (dict "a" 1 "b" (list 1 2) "c" 1.0) | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: empty
data:
  value: {{ toToml dict | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: with-nil
data:
  value: {{ toToml (dict "a" nil "b" 1) | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: from
data:
  value: {{ fromToml "a = 1\nb = 1.5\nc = 'x'\n[d]\ne = [true]\n[[f]]\ng.h = 2\n" | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: from-types
data:
  value: |-
    [{{ $t := fromToml "a = 12345678\n[[f]]\ng = 2\n" }}{{ $t.a }} {{ typeOf $t.a }} {{ typeOf $t.f }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: from-broken
data:
  value: {{ fromToml "a = " | keys | toString | quote }}
