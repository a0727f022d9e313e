---
apiVersion: v1
kind: ConfigMap
metadata:
  name: given
data:
  value: {{ required "no" .Values.word | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: is-false
data:
  value: {{ required "no" .Values.isFalse | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: zero
data:
  value: {{ required "no" .Values.zero | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: empty-list
data:
  value: {{ required "no" .Values.list | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: empty-map
data:
  value: {{ required "no" .Values.map | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: not-reached
data:
  value: |-
    [{{ if false }}{{ fail "no" }}{{ end }}{{ or 1 (fail "no") }}{{ and 0 (fail "no") }}]
