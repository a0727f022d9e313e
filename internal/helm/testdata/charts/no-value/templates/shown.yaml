---
apiVersion: v1
kind: ConfigMap
metadata:
  name: missing
data:
  value: |-
    [{{ .Values.missing }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: null-value
data:
  value: |-
    [{{ .Values.nothing }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: written-out
data:
  value: |-
    [raw <no value>]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: in-a-value
data:
  value: |-
    [{{ .Values.says }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: quoted
data:
  value: |-
    [{{ .Values.missing | quote }} {{ .Values.missing | squote }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: printed
data:
  value: |-
    [{{ print .Values.missing }} {{ printf "%s" .Values.missing }} {{ toString .Values.missing }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: in-a-list
data:
  value: |-
    [{{ list .Values.missing }} {{ cat "a" .Values.missing "b" }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: top-level
data:
  value: |-
    [{{ .Missing }} {{ .Release.Missing }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: guarded
data:
  value: |-
    [{{ ((.Values.missing).a).b }} {{ dig "a" "b" "none" .Values.map }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: indexed
data:
  value: |-
    [{{ index .Values "missing" }} {{ get .Values.map "missing" }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: ranged
data:
  value: |-
    [{{ range .Values.missing }}a{{ else }}b{{ end }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: kinds
data:
  value: |-
    [{{ kindOf .Values.missing }} {{ typeOf .Values.missing }} {{ empty .Values.missing }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: string-map
data:
  value: |-
    [{{ (split "," "a")._1 | typeOf }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: encoded
data:
  value: {{ include "missing" . | b64enc | toString | quote }}
