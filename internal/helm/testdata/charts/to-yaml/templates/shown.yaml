---
apiVersion: v1
kind: ConfigMap
metadata:
  name: map
data:
  value: {{ toYaml .Values.map | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: list
data:
  value: {{ toYaml .Values.list | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: text
data:
  value: {{ toYaml .Values.text | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: strings
data:
  value: {{ toYaml .Values.strings | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lines
data:
  value: {{ toYaml .Values.lines | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: long
data:
  value: {{ toYaml .Values.long | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: long-and-deep
data:
  value: {{ toYaml (dict "a" (dict "b" (list .Values.long))) | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: long-key
data:
  value: {{ toYaml (dict (repeat 130 "k") 1) | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: order
data:
  value: {{ toYaml .Values.order | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: numbers
data:
  value: {{ toYaml .Values.numbers | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: missing
data:
  value: {{ toYaml .Values.missing | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: empty
data:
  value: {{ list (toYaml dict) (toYaml list) (toYaml "") (toYaml false) (toYaml 0) | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: typed
data:
  value: {{ toYaml (dict "int" 3 "int64" (int64 4) "float" 2.0 "strings" (splitList "," "a,b") "ints" (until 2) "split" (split "," "a,b") "nil" nil) | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: bytes
data:
  value: {{ toYaml (.Files.GetBytes "a.txt") | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shared
data:
  value: {{ toYaml (dict "a" .Values.map "b" .Values.map) | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: semver
data:
  value: {{ toYaml (semver "1.2.3-a+b") | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: not-a-number
data:
  value: {{ toYaml (float64 "NaN") | toString | quote }}
