---
apiVersion: v1
kind: ConfigMap
metadata:
  name: printed
data:
  value: |-
    [{{ range $k, $v := .Values }}{{ $k }}={{ $v }} {{ end }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: types
data:
  value: |-
    [{{ range $k, $v := .Values }}{{ $k }}={{ typeOf $v }} {{ end }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: quote
data:
  value: {{ quote .Values.id | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: int
data:
  value: {{ list (int .Values.id) (int64 .Values.large) (int .Values.fraction) (int .Values.quoted) (int "x") | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: printf
data:
  value: {{ printf "%d %v %s %.0f %q" .Values.id .Values.id .Values.id .Values.id .Values.id | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: yaml
data:
  value: {{ toYaml .Values | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: json
data:
  value: {{ toJson .Values | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: math
data:
  value: {{ list (add .Values.id 1) (div 7 2) (mulf .Values.fraction 3) (divf 1 3) (ceil 1.2) (round 2.345 2) (max 1 .Values.whole) (mod 7 3) | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: literals
data:
  value: |-
    [{{ 12345678 }} {{ 12345678.0 }} {{ 1e3 }} {{ 0x10 }} {{ 'a' }} {{ typeOf 1 }} {{ typeOf 1.0 }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: compared
data:
  value: {{ list (eq .Values.whole 3.0) (gt (int .Values.whole) 2) | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: joined
data:
  value: {{ join "," (list .Values.id 1.0) | toString | quote }}
